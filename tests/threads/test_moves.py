"""`ut.effects`, on trees whose moves and outcome are planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.moves import EFFECT, plant, random_trees
from python_calamine import CalamineWorkbook

import undertone as ut
from undertone.own.frames import read_frame
from undertone.own.sources import OwnFile
from undertone.threads.causal.tables import EFFECTS
from undertone.threads.moves.estimates import label_checks, move_effects
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.sheet import draw_sample, write_sheet
from undertone.threads.own import COLUMNS, posts_of

MOVES = ["real", "random", "heated", "echo"]


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    return plant(random_trees(rng, 500), rng)


def answered(found):
    return found.dropna(subset="answer").set_index("tag")


def row_of(found, estimator):
    return found[(found.estimator == estimator) & (found.subgroup == "all")].iloc[0]


def test_only_the_real_move_gets_a_yes(posts):
    found = ut.effects(posts, MOVES, "score")
    rows = answered(found)
    assert set(EFFECTS.columns) <= set(found)
    assert rows.ci_low["real"] < EFFECT < rows.ci_high["real"]
    assert list(rows.index[rows.answer == "yes"]) == ["real"]
    plain = found[found.estimator == "plain"].set_index("tag")
    assert (plain.ci_low[["heated", "echo"]] > 0).all()  # so the confounding is there to be missed
    assert "alike in their other labels" in rows.reason["echo"]
    assert rows.prevalence["real"] == posts.real.mean()


def test_a_viral_outlier_does_not_move_the_estimate_of_the_rest(posts):
    viral = posts.assign(score=posts.score.mask(posts.index == 0, 1e6))  # a root is no reply
    assert answered(ut.effects(viral, ["real"], "score")).ate["real"] == pytest.approx(
        EFFECT, abs=0.15
    )


def test_few_threads_give_no_finding_and_more_are_asked_for(rng):
    few = answered(ut.effects(plant(random_trees(rng, 25), rng, effect=5), ["real"], "score"))
    assert (few.answer["real"], "needs 30 threads" in few.reason["real"]) == ("cannot tell", True)
    weak = answered(ut.effects(plant(random_trees(rng, 80), rng, effect=0.1), ["real"], "score"))
    assert (weak.answer["real"], weak.n_needed["real"] > 80) == ("cannot tell", True)


def test_the_posts_own_outcome_and_its_replies_can_be_asked_about(posts, rng):
    has_reply = posts.post_id.isin(posts.parent_id)
    rows = posts.assign(
        bait=rng.random(len(posts)) < np.where(has_reply, 0.4, 0.1),
        removed=np.where(rng.random(len(posts)) < 0.3 + 0.3 * posts.random, "Yes", "no"),
    ).drop(columns="time")
    own = answered(ut.effects(rows, ["random"], "removed", hops=0))
    assert (own.answer["random"], own.ate["random"]) == ("yes", pytest.approx(0.3, abs=0.04))
    assert "no deeper in the thread" in own.reason["random"]
    for outcome in ("replies", "any_reply"):
        assert list(answered(ut.effects(rows, ["bait", "real"], outcome)).answer == "yes") == [1, 0]


def test_the_order_of_rows_and_the_index_change_no_estimate(posts):
    some = posts.head(1800)
    mixed = some.sample(frac=1, random_state=0).set_axis([7] * len(some))
    first, second = (row_of(ut.effects(rows, ["real"], "score"), "plain") for rows in (some, mixed))
    assert (first.ate, first.n) == (pytest.approx(second.ate), second.n)


def mislabelled(posts, rng):
    confidence = 1 / (1 + np.exp(-(2 * posts.real - 1.3 + rng.normal(size=len(posts)))))
    return posts.assign(real=confidence > 0.5, real_confidence=confidence)


def test_peoples_labels_undo_the_bias_of_a_models(posts, rng):
    said = mislabelled(posts, rng)
    unchecked = answered(ut.effects(said, ["real"], "score"))
    assert "A model labelled real, and was not checked." in unchecked.reason["real"]
    assert unchecked.ci_high["real"] < EFFECT
    # Unequal chances, so that a correction which ignored them would be far off.
    chance = np.where(said.real, 0.5, 0.1)
    people = posts.assign(probability=chance)[rng.random(len(posts)) < chance]
    found = ut.effects(
        said, ["real"], "score", human_labels=people[["post_id", "real", "probability"]]
    )
    naive, corrected, alone = (row_of(found, e) for e in ("aipw", "corrected", "human_only"))
    assert corrected.ci_low < EFFECT < corrected.ci_high
    assert (
        corrected.prevalence_low < posts.real.mean() < corrected.prevalence_high < naive.prevalence
    )
    assert corrected.ci_high - corrected.ci_low < alone.ci_high - alone.ci_low
    assert answered(found).estimator["real"] == "corrected"


def test_an_outcome_that_was_only_copied_into_the_sample_costs_no_labels(posts):
    some = posts.head(1200)
    sample = some.sample(300, random_state=0)
    whole, narrow = (
        ut.effects(some, ["real"], "score", human_labels=rows)
        for rows in (sample, sample[["post_id", "real"]])
    )
    pd.testing.assert_frame_equal(whole, narrow)


def test_a_move_that_no_post_makes_is_named_as_such(posts):
    found = answered(ut.effects(posts.head(1200).assign(real="no"), ["real"], "score"))
    assert found.reason["real"].startswith("No post has this move")


def test_a_mislabelled_outcome_is_corrected_too(posts, rng):
    true = posts.assign(angry=posts.score > 0.5)
    said = true.assign(angry=true.angry ^ (rng.random(len(posts)) < 0.25))
    people = true.sample(2000, random_state=0)[["post_id", "angry"]]
    expected = row_of(ut.effects(true, ["real"], "angry"), "aipw").ate
    found = ut.effects(said, ["real"], "angry", human_labels=people)
    corrected = row_of(found, "corrected")
    assert row_of(found, "aipw").ci_high < expected
    assert corrected.ci_low < expected < corrected.ci_high


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"moves": ["apology"]}, "no column for apology"),
        ({"moves": {"apology": "Says sorry."}}, "call annotate first"),
        ({"moves": ["score"], "hops": 0}, "named twice"),
        ({"moves": ["time"]}, "row 0, column 'time'.*none of yes, no"),
        ({"hops": -1}, "from 0 to 16"),
        ({"human_labels": pd.DataFrame({"post_id": ["x"], "real": [1]})}, "is no post's id"),
        ({"human_labels": pd.DataFrame({"post_id": ["p1"], "other": [1]})}, "any of real, score"),
    ],
)
def test_bad_input_names_its_cause(posts, arguments, said):
    with pytest.raises(ut.InputError, match=said):
        ut.effects(posts.head(24), **{"moves": ["real"], "outcome": "score"} | arguments)


@pytest.fixture(scope="module")
def both_mislabelled(posts):
    """A run in which a model labelled the move and the outcome, and the true labels."""
    rng, true = np.random.default_rng(1), posts[["real"]].assign(angry=posts.score > 0.5) * 1.0
    said = (true + (rng.random(true.shape) < 0.15)) % 2
    frame = posts.assign(text="=1+" + posts.post_id)
    trees = posts_of(read_frame(frame, "posts", COLUMNS, len(posts)))[0]
    return Measurements(trees, said, said, ["real"], "angry", 1), true


def test_the_sheets_weights_stand_for_all_posts(both_mislabelled, rng):
    measured, _ = both_mislabelled
    key = draw_sample(measured, 300, rng)
    assert (1 / key.probability).sum() == pytest.approx(len(measured.posts))
    assert 240 < len(key) <= 300
    parents = key.post_id[key.asks_outcome].map(measured.posts.set_index("post_id").parent_id)
    answered = key.post_id[key.asks_moves & key.post_id.isin(measured.posts.parent_id)]
    assert sorted(parents) == sorted(answered)


def test_a_filled_sheet_corrects_the_effect(both_mislabelled, rng, tmp_path):
    measured, true = both_mislabelled
    key = draw_sample(measured, 1600, rng)
    write_sheet(measured, key, {"real": "It is real."}, tmp_path / "sheet.xlsx")
    cells = CalamineWorkbook.from_path(tmp_path / "sheet.xlsx").get_sheet_by_index(0).to_python()
    assert (cells[2][0], cells[5][2]) == ("real: It is real.", f"=1+{key.post_id.iloc[0]}")
    sheet = pd.DataFrame(cells[5:], key.index, cells[4])
    for name in true:
        sheet[name] = sheet[name].mask(sheet[name] == "", true[name].map({1: "Y", 0: "No"}))
    sheet[::-1].to_csv(filled := tmp_path / "filled.csv", sep=";", index=False)
    human = read_sheet(file := OwnFile("human_labels", filled, {}, {}), measured, key)
    assert human.values.real.dropna().equals(true.real[human.values.real.notna()])
    found = move_effects(measured, human, rng)
    expected = row_of(move_effects(replace(measured, values=true), None, rng), "aipw").ate
    corrected = row_of(found, "corrected")
    assert row_of(found, "aipw").ci_high < expected
    assert corrected.ci_low < expected < corrected.ci_high
    assert label_checks(measured, human, rng).recall.tolist() == pytest.approx([0.85] * 2, abs=0.07)
    with pytest.raises(ut.InputError, match=r"filled.csv, row \d+, column 'Code'.*another run"):
        read_sheet(file, measured, key.iloc[1:])


def test_a_spreadsheets_total_is_not_taken_for_a_post(posts):
    rows = posts.head(24)
    total = pd.DataFrame({"post_id": ["Total"], "score": rows.score.sum()})
    with pytest.raises(ut.InputError, match="'Total' looks like a spreadsheet's summary row"):
        ut.effects(pd.concat([rows, total], ignore_index=True), ["real"], "score")
