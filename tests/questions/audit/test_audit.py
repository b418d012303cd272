"""`ut.audit`, of classifiers whose errors are planted."""

import re
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.audit import WORLDS
from scipy.special import expit
from sklearn.metrics import f1_score
from support.scripted import Scripted

import undertone as ut
from undertone.report.findings import change
from undertone.stats.estimate import Estimate

LABELS = np.array(["favor", "against", "none"])
audit_of = partial(ut.audit, encoder=None)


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
        audit_of(items, answering(items, np.where(items.label == "none", 0.78, 0.15), rng))
    )
    assert found.answer["sici_predicts_errors"] != "yes"
    assert (found.answer["misses_a_label"], found.value["misses_a_label"]) == (
        "yes",
        pytest.approx(0.78, abs=0.06),
    )
    assert "'none' items wrong" in found.reason["misses_a_label"]


def test_errors_that_follow_sici_are_found_with_their_dimension(rng):
    items = items_of(rng)
    found = answers(audit_of(items, answering(items, expit(items.scope - 1), rng)))
    assert (found.answer["sici_predicts_errors"], found.answer["misses_a_label"]) == ("yes", "no")
    assert "errors rise with scope. Nothing has checked" in found.reason["sici_predicts_errors"]


def world_of(name):
    (world,) = (each for each in WORLDS if each.name == name)
    return world


MISLEADING = [
    "scores and errors follow length",
    "both jump where texts are cut",
    "both are high for a rare label, `unrelated`",
    "both follow the system's confidence",
    "authors with high scores have more errors",
    "targets of two items differ in both",
    "length acts differently for each gold label",
    "length acts differently for each target",
    "the column is the probability of favor",
    "confidences are rounded to one decimal",
    "a gold label has two items",
    "some words go with a gold label that is often missed",
    "both follow the gold label",
    "both follow length",
]


@pytest.mark.parametrize("name", MISLEADING)
def test_a_misleading_world_gives_yes_only_where_the_effect_is_real(name):
    world = world_of(name)
    assert [world.answer(seed, False) for seed in range(3)].count("yes") == 0
    assert world.answer(0, True) == "yes"


def test_tiny_targets_are_pooled_only_where_they_confound_nothing():
    harmless, confounding = (
        world_of(f"tiny targets differ in {what}") for what in ("scores alone", "both")
    )
    assert [harmless.answer(seed, True) for seed in range(6)].count("yes") >= 4
    assert [confounding.answer(seed, False) for seed in range(6)].count("yes") <= 1


@pytest.mark.parametrize(
    "shape", ["a U", "opposite for two gold labels", "opposite for two targets"]
)
def test_errors_that_rise_in_a_part_of_the_items_keep_no_from_being_said(shape):
    world = world_of(f"the effect is {shape}")
    assert (world.answer(0, False), world.answer(0, True)) == ("no", "cannot tell")


def test_the_part_in_which_errors_rise_is_named(rng):
    items = items_of(rng, 2000)
    way = items.label.map({"favor": 1, "against": -1, "none": 0})
    found = answers(audit_of(items, answering(items, expit(way * items.scope - 1), rng)))
    reason = found.reason["sici_predicts_errors"]
    assert re.search(r"by \+0\.\d+ \([^)]+\) among the items of the gold label 'favor'", reason)
    assert "'against'" not in reason


def test_errors_that_fall_with_sici_are_not_put_down_to_a_rater_of_noise(rng):
    items = items_of(rng)
    found = answers(audit_of(items, answering(items, expit(-items.scope - 1), rng)))
    assert "fewer errors on the items that SICI" in found.reason["sici_predicts_errors"]
    assert "find as little" not in found.reason["sici_predicts_errors"]


@pytest.mark.parametrize(
    ("found", "said"),
    [
        ((-0.009, -0.034, 0.016), "-0.01 (-0.03 to +0.02)"),
        ((-0.08, -0.17, 0.004), "-0.080 (-0.170 to +0.004)"),
        ((0.05, -0.0001, 0.1), "+0.050 (0.000 to +0.100)"),
        ((0.0, -0.0, 0.0), "0.00 (0.00 to 0.00)"),
    ],
)
def test_a_change_keeps_its_signs_and_zero_has_none(found, said):
    assert change(Estimate(*found)) == said.replace("-", "\N{MINUS SIGN}")


def test_scores_pairs_and_calibration_have_their_known_values(rng):
    items = items_of(rng).assign(id=lambda rows: "i" + rows.text)
    said = {"good": answering(items, 0.05, rng), "bold": answering(items, 0.4, rng)}
    rows = [
        pd.DataFrame({"id": items.id, "model": name, "pred": labels, "confidence": 0.9})
        for name, labels in said.items()
    ]
    audit = audit_of(items, pd.concat(rows).sample(frac=1, random_state=0))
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
    audit = audit_of(items, [None, *items.label[1:]], rater=Scripted(lambda _: 0.5))
    assert audit.errors[["predicted", "sici"]].to_numpy().tolist() == [["no label", 0.5]]
    assert "needs 10 errors" in answers(audit).reason["sici_predicts_errors"]
    with pytest.raises(ut.InputError, match="39 rows cannot be matched by row to 40 items"):
        audit_of(items, list(items.label[1:]), rater=None)


def test_every_finding_opens_with_its_sign_size_interval_and_level(rng):
    items = items_of(rng)
    said = pd.concat(
        pd.DataFrame(
            {"system": name, "prediction": answering(items, wrong, rng), "confidence": 0.9}
        )
        for name, wrong in {"a": expit(items.scope), "b": 0.02}.items()
    )
    found = audit_of(items, said).answers
    assert found.question_id.nunique() == 6
    for row in found.itertuples():
        opening = row.reason.partition(". ")[0]
        if row.question_id == "misses_a_label":
            assert re.search(rf"{row.value:.0%} \(.+ to .+\).* against \d+% of all", opening)
        elif row.question_id == "fails_on_a_slice":
            assert change(row) in row.reason
        else:
            signs = opening.replace("\N{MINUS SIGN}", "-")
            *said, _ = re.search(r"(\S+) \((\S+) to (\S+)\).* (\d\.\d\d)", signs).groups()
            assert list(map(float, said)) == pytest.approx(list(Estimate.of(row)), abs=0.005)


@pytest.mark.parametrize(
    ("sees", "errors_follow", "answer", "said"),
    [
        (None, False, "cannot tell", "`ratings` in Python"),
        (1, False, "no", "passed its control"),
        (0, False, "cannot tell", "cannot judge"),
        (-1, True, "cannot tell", "Name another rater"),
    ],
)
def test_no_about_sici_needs_a_rater_that_people_have_checked(
    rng, sees, errors_follow, answer, said
):
    items = items_of(rng, 4000).drop(columns="context").rename_axis("id")
    hard = (2 + (sees or 0) * items.scope + rng.normal(0, 0.5, 4000)).round().clip(0, 4)
    ratings = None if sees is None else pd.DataFrame({"ambiguity": hard[:90]})
    wrong = expit(errors_follow * items.scope - 2)
    found = answers(audit_of(items, answering(items, wrong, rng), ratings=ratings))
    assert found.answer["sici_predicts_errors"] == answer
    assert said in found.reason["sici_predicts_errors"]


def test_a_rare_label_moves_no_macro_f1_and_keeps_no_from_being_said(rng):
    items = items_of(rng).assign(label=[*rng.choice(LABELS[:2], 599), "none"])
    said = [*answering(items, 0.1, rng)[:-1], "favor"]
    audit = audit_of(items, said)
    (f1,) = audit.scores.query("by == 'all' and metric == 'macro_f1'").itertuples()
    assert f1.value == pytest.approx(
        f1_score(items.label, said, labels=LABELS[:2], average="macro")
    )
    assert f1.value - 0.04 < f1.ci_low < f1.ci_high < f1.value + 0.04
    assert "leaves out 'none'" in answers(audit).reason["beats_majority"]
    assert answers(audit).answer["misses_a_label"] == "cannot tell"
    by_label = audit.scores.query("metric == 'f1'").set_index("group").value
    assert by_label[LABELS].tolist() == pytest.approx(
        f1_score(items.label, said, labels=LABELS, average=None)
    )


@pytest.mark.parametrize("column", ["author", "conversation_id", "text"])
def test_rows_that_are_repeated_within_a_cluster_narrow_no_interval(rng, column):
    items = items_of(rng, 200).assign(**{column: [f"one {n:03}" for n in range(200)]})
    said = pd.DataFrame({"prediction": answering(items, 0.3, rng), "confidence": 0.777})
    rows = items.index.repeat(4)
    copies = items.loc[rows].reset_index(drop=True)
    copies["text"] = "RT @" + copies.index.astype(str) + " " + copies.text
    if column != "text":
        copies["text"] = [f"{n:03}" for n in range(800)]
    once, often = (
        answers(audit_of(*tables))
        .eval("ci_high - ci_low")
        .drop(["sici_predicts_errors", "fails_on_a_slice"])
        for tables in [(items, said), (copies, said.loc[rows].reset_index(drop=True))]
    )
    assert often.tolist() == pytest.approx(once.tolist(), rel=0.05)


def test_the_order_of_rows_changes_no_table(rng):
    items = items_of(rng).assign(id=range(600), author=rng.integers(0, 90, 600))
    items["target"] = rng.integers(0, 40, 600).astype(str)
    said = pd.concat(
        items[["id"]].assign(model=name, prediction=answering(items, 0.3, rng)) for name in "ba"
    )
    first = audit_of(items, said)
    second = audit_of(*(table.sample(frac=1, random_state=rng) for table in (items, said)))
    as_first = first.items[["item_id"]].merge(second.items)  # which are in the user's order
    for name, table in (vars(second) | {"items": as_first}).items():
        pd.testing.assert_frame_equal(getattr(first, name), table, check_exact=True)


def test_memory_grows_with_the_rows_alone(rng):
    items = items_of(rng, 4000)[["text", "target", "label", "sici"]]
    items = items.assign(author=np.arange(4000) // 4, thread=rng.integers(0, 400, 4000))
    said = answering(items, 0.2, rng)
    tracemalloc.start()
    audit_of(items, said)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * len(items)


def test_items_that_the_rater_cannot_read_leave_the_other_answers_whole(rng):
    items = items_of(rng, 200)[["text", "target", "label"]]
    found = answers(audit_of(items, answering(items, 0.2, rng), rater=Scripted(lambda _: None)))
    assert found.answer["beats_majority"] == "yes"
    assert found.reason["sici_predicts_errors"].startswith("Only 0 of 200 items have a SICI")


def test_only_a_rater_needs_the_target_which_can_be_stated_once(rng):
    items, rater = items_of(rng, 40)[["text", "label"]], Scripted(lambda _: 0.5)
    assert audit_of(items, items.label, rater=None).scores.value[0] == 1
    for ask in (ut.sici, partial(audit_of, predictions=items.label)):
        with pytest.raises(ut.InputError, match=r"no column for target.*target"):
            ask(items, rater=rater)
        rater.asked.clear()
        ask(items, rater=rater, target="the {toll}")
        assert sum("the {toll}" in prompt for prompt in rater.asked) >= len(items)


def test_a_check_of_the_rater_that_was_made_elsewhere_stands_in_for_ratings(rng):
    items = items_of(rng, 4000).rename_axis("id")
    said = answering(items, items.sici.rank() % 8 == 0, rng)  # as many errors at each SICI
    for auc, answer in {(0.8, 0.7, 0.9): "no", (0.5, 0.4, 0.6): "cannot tell"}.items():
        found = answers(audit_of(items, said, rater_auc=auc))
        assert found.answer["sici_predicts_errors"] == answer
    with pytest.raises(ut.InputError, match="Give one of them"):
        audit_of(items, said, rater_auc=auc, ratings=pd.DataFrame({"id": [1], "scope": [2]}))


@pytest.mark.parametrize("auc", [0.8, (0.8, 0.9), (80, 70, 90), ("a", "b", "c")])
def test_a_check_of_the_rater_must_be_an_auc_with_its_interval(rng, auc):
    items = items_of(rng, 40)
    with pytest.raises(ut.InputError, match="three numbers from 0 to 1"):
        audit_of(items, items.label, rater_auc=auc)


@pytest.mark.parametrize("name", ["absent.csv", "favor"])
def test_a_text_that_is_no_file_is_refused(rng, name):
    with pytest.raises(ut.InputError, match=f"`predictions` must be.*no such file '{name}'"):
        audit_of(items_of(rng, 40), name)
