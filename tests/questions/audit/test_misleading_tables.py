"""Tables that would give a wrong accuracy, a slice that is none, or a misnamed one."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import undertone as ut
from undertone.errors import InputError

audit_of = partial(ut.audit, encoder=None)
N = 600
SOME = np.arange(N) < 90


def drawn(rng, labels=("neg", "pos"), wrong=0.15):
    """Items, and predictions that are `wrong` with that chance."""
    codes = rng.integers(len(labels), size=N)
    texts = [" ".join(f"w{word}" for word in row) for row in rng.integers(80, size=(N, 6))]
    said = np.take(labels, (codes + (rng.random(N) < wrong)) % len(labels))
    return pd.DataFrame({"text": texts, "label": np.take(labels, codes)}), said


def accuracy(audit):
    return audit.scores.query("by == 'all' and metric == 'accuracy'").value.item()


@pytest.mark.parametrize("has_confidence", [False, True])
def test_a_good_systems_own_errors_are_not_called_wrong_gold_labels(rng, has_confidence):
    items, said = drawn(rng, wrong=0.05)
    sure = {"confidence": rng.uniform(0.95, 1, N)} if has_confidence else {}
    audit = audit_of(items.assign(prediction=said, **sure))
    doubted = re.findall(r"If the (\d+) gold label", audit.answers.reason[0])
    assert sum(map(int, doubted)) <= has_confidence * (said != items.label).sum() / 3


def test_columns_that_give_the_prediction_away_make_no_slice(rng, caplog):
    items, said = drawn(rng)
    score = np.where(said == "pos", 0.5, 0) + rng.uniform(0, 0.5, N)
    written = {"bert": said, "score": score, "misclassified": said != items.label}
    audit = audit_of(items.assign(prediction=said, age=rng.uniform(size=N), **written))
    assert audit.slices.empty
    assert "'bert', 'score' and 'misclassified', whose values give away" in caplog.text


@pytest.mark.parametrize(
    "labels", [("A", "A-", "B", "B-"), ("1-2", "12", "3-5", "35"), ("neutral", "support")]
)
def test_distinct_labels_stay_apart_under_their_own_names(rng, labels):
    items, said = drawn(rng, labels)
    audit = audit_of(items, said)
    assert accuracy(audit) == pytest.approx((said == items.label).mean())
    assert set(audit.confusion.gold) == set(labels)


@pytest.mark.parametrize(
    ("header", "inside", "outside"),
    [
        ("channel_id", "7", "8"),
        ("error_type", "typo", "slang"),
        ("region", "NA", "EU"),
        ("version", "1.10", "1.1"),
        ("zip", "02139", "94110"),
    ],
)
def test_a_slice_is_named_by_its_cells_as_they_were_written(rng, header, inside, outside):
    items, said = drawn(rng, wrong=0.1 + 0.5 * SOME)
    audit = audit_of(items.assign(**{header: np.where(SOME, inside, outside)}), said)
    assert audit.slices.slice.tolist() == [f"{header} is '{inside}'"]


@pytest.mark.parametrize(("added", "word"), [(" किताब", "किताब"), (" 是书", "书")])
def test_a_word_of_another_script_is_found_whole(rng, added, word):
    items, said = drawn(rng, wrong=0.1 + 0.5 * SOME)
    audit = audit_of(items.assign(text=items.text.mask(SOME, items.text + added)), said)
    (row,) = audit.slices.itertuples()
    assert f"the text has '{word}'" in f"{row.slice} {row.also}"


def test_an_unused_column_of_a_data_frame_is_named(rng, caplog):
    items, said = drawn(rng)
    audit_of(items.assign(prediction=said, prediction_b=said[::-1]))
    assert "No slice uses these columns: 'prediction_b'" in caplog.text


def test_a_coder_who_is_unsure_disagrees(rng):
    items, said = drawn(rng, wrong=0.1 + 0.5 * SOME)
    items = items.assign(rater_anna=items.label, rater_ben=items.label.mask(SOME, "unsure"))
    answers = audit_of(items, said).answers.set_index("question_id")
    assert answers.answer["errs_where_coders_differ"] == "yes"


def test_the_examples_of_a_pair_have_both_texts(rng):
    items, said = drawn(rng, wrong=0.1 + 0.5 * SOME)
    audit = audit_of(items.assign(hypothesis=np.where(SOME, "no", "so")), said)
    assert audit.slices.example_1[0].endswith(" | no")
    assert audit.errors.text.str.contains(" | ", regex=False).all()


def test_what_could_be_read_in_a_wrong_way_is_refused(rng):
    items, said = drawn(rng)
    shares = pd.DataFrame(rng.dirichlet([1, 1, 1], N), columns=["neg", "neutral", "pos"])
    both = pd.concat([items.assign(prediction=said, system=n) for n in "ab"], ignore_index=True)
    flags, codes = items.assign(label=items.label == "pos"), (said == "neg").astype(int)
    for message, given, stated in [
        ("'neutral' seems to be the probability", (items, shares), None),
        ("seems to hold several systems", (both,), None),
        ("numbered in another order", (flags, codes), None),
        ("no prediction can be right", (items, codes), {"0": "positive", "1": "negative"}),
        ("mixes kinds of output", (items, [{"label": "pos", "score": 1.0}, *said[1:]]), None),
    ]:
        with pytest.raises(InputError, match=message):
            audit_of(*given, labels=stated)


@pytest.mark.parametrize(
    "form",
    [
        lambda said: 0.2 + 0.6 * said,
        lambda said: said[:, None],
        lambda said: np.eye(2, dtype=int)[said],
        lambda said: list(0.2 + 0.6 * np.eye(2)[said]),
        lambda said: [{"label": f"LABEL_{n}", "score": 0.8} for n in said],
    ],
)
@pytest.mark.parametrize("gold", ["{}", "LABEL_{}"])
def test_any_form_of_output_is_read_and_a_missing_one_is_wrong(rng, form, gold):
    items, said = drawn(rng, (0, 1))
    audit = audit_of(items.assign(label=items.label.map(gold.format)), [np.nan, *form(said)[1:]])
    assert accuracy(audit) == pytest.approx((said == items.label)[1:].sum() / N)


def test_a_label_may_be_called_model(rng):
    items, said = drawn(rng, ("human", "model"))
    shares = pd.get_dummies(said) * 0.6 + rng.uniform(0.1, 0.3, (N, 1)) * [1, -1] + [0, 0.4]
    assert accuracy(audit_of(items, shares)) == pytest.approx((said == items.label).mean())


def test_a_long_table_is_read_system_by_system_as_it_is_read_whole(rng, monkeypatch):
    items = drawn(rng)[0].assign(id=range(N))
    said = pd.concat(
        [items[["id"]].assign(system=n, prediction=drawn(rng)[1]) for n in "ab"]
    ).sample(frac=1, random_state=0, ignore_index=True)
    whole = audit_of(items, said)
    monkeypatch.setattr("undertone.inputs.items.predictions.MAX_ROWS", N)
    pd.testing.assert_frame_equal(audit_of(items, said).scores, whole.scores)
    said.loc[900, "id"] = 7 * N
    with pytest.raises(InputError, match=r"predictions\.system == .* 900.*is no item's id"):
        audit_of(items, said)
