"""`ut.audit`, of classifiers whose errors are planted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import f1_score
from support.scripted import Scripted

import undertone as ut
from undertone.stance.audit.difficulty import difficulty
from undertone.stats.association import partial_slope

LABELS = np.array(["favor", "against", "none"])


def items_of(rng, n=600):
    """Items of the gold label none get a high SICI, as they do from real raters."""
    gold = rng.choice(LABELS, n)
    scope = rng.normal(size=n)
    sici = 0.4 + 0.2 * (gold == "none") + 0.08 * scope
    columns = {"text": np.arange(n).astype(str), "target": rng.choice(["tea", "cats"], n)}
    return pd.DataFrame({**columns, "label": gold, "sici": sici, "scope": scope}).assign(
        context=rng.normal(size=n)
    )


def answering(items, wrong, rng):
    others = np.where(items.label == "favor", "against", "favor")
    return np.where(rng.random(len(items)) < wrong, others, items.label)


def answers(audit):
    return audit.answers.set_index("question_id")


def test_errors_that_follow_the_gold_label_are_named_and_not_put_down_to_sici(rng):
    items = items_of(rng)
    found = answers(
        ut.audit(items, answering(items, np.where(items.label == "none", 0.78, 0.15), rng))
    )
    assert found.answer["sici_predicts_errors"] != "yes"
    assert (found.answer["misses_a_label"], found.value["misses_a_label"]) == (
        "yes",
        pytest.approx(0.78, abs=0.06),
    )
    assert "of the 'none' items wrong" in found.reason["misses_a_label"]


def test_errors_that_follow_sici_are_found_with_their_dimension(rng):
    items = items_of(rng)
    found = answers(ut.audit(items, answering(items, expit(items.scope - 1), rng)))
    assert (found.answer["sici_predicts_errors"], found.answer["misses_a_label"]) == ("yes", "no")
    assert found.reason["sici_predicts_errors"].endswith("errors rise with scope.")


@pytest.mark.parametrize("cause", ["label", "confidence"])
def test_sici_seldom_seems_to_predict_what_something_else_does(rng, cause):
    def seems_to():
        items = items_of(rng, 300)
        confidence = expit(1 - items.scope + rng.normal(size=300))
        wrong = (
            np.where(items.label == "none", 0.78, 0.15) if cause == "label" else 1 - confidence**2
        )
        rows = items[["target", "sici"]].assign(system="s", post_id=items.text, gold=items.label)
        rows = rows.assign(predicted=answering(items, wrong, rng), confidence=confidence)
        return difficulty(rows).ci_low[0] > 0

    assert np.mean([seems_to() for _ in range(60)]) <= 0.07


def test_scores_pairs_and_calibration_have_their_known_values(rng):
    items = items_of(rng).assign(id=lambda rows: "i" + rows.text)
    said = {"good": answering(items, 0.05, rng), "bold": answering(items, 0.4, rng)}
    rows = [
        pd.DataFrame({"id": items.id, "model": name, "pred": labels, "confidence": 0.9})
        for name, labels in said.items()
    ]
    audit = ut.audit(items, pd.concat(rows).sample(frac=1, random_state=0))
    f1 = {name: f1_score(items.label, labels, average="macro") for name, labels in said.items()}
    scores = audit.scores.query("by == 'all' and metric == 'macro_f1'").set_index("system").value
    assert scores.to_dict() == pytest.approx(f1)
    assert abs(audit.pairs.value[0]) == pytest.approx(f1["good"] - f1["bold"])
    found = audit.answers.set_index(["question_id", "subject"]).answer
    assert found["overconfident"].to_dict() == {"good": "no", "bold": "yes"}
    assert list(found["systems_differ"]) == ["yes"]
    assert (audit.confusion.n.sum(), len(audit.errors)) == (1200, 20)


def test_unrated_items_are_rated_and_a_missing_label_is_wrong(rng):
    items = items_of(rng, 40)[["text", "target", "label"]]
    audit = ut.audit(items, [None, *items.label[1:]], rater=Scripted(lambda _: 0.5))
    assert audit.errors[["predicted", "sici"]].to_numpy().tolist() == [["no label", 0.5]]
    assert "needs 10 errors" in answers(audit).reason["sici_predicts_errors"]
    with pytest.raises(ut.InputError, match="39 rows cannot be matched by row to 40 items"):
        ut.audit(items, items.label[1:], rater=None)


def test_the_partial_slope_is_that_of_statsmodels(rng):
    x, clusters = sm.add_constant(rng.normal(size=(90, 3))), np.arange(90) // 3
    y = x.sum(axis=1) + rng.normal(size=90)
    fit = sm.OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    collinear = np.column_stack([x[:, :3], x[:, 1]])
    expected = fit.params[3], *fit.conf_int()[3]
    assert partial_slope(y, x[:, 3], collinear, clusters) == pytest.approx(expected)
