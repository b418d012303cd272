"""People's labels: how they are drawn and read, and what they correct."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.effects import Forum
from benchmarks.worlds.moves import EFFECT, plant, random_trees
from python_calamine import CalamineWorkbook
from support.moves import answered, row_of

import undertone as ut
from undertone.annotation.sheets import codes_of
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.tables.sources import OwnFile
from undertone.questions.moves.comparison import comparisons
from undertone.questions.moves.estimates import move_effects
from undertone.questions.moves.human_labels import label_checks, read_human_labels
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.sheet import (
    draw_sample,
    post_weights,
    sheet_key,
    stratified_chances,
    write_sheet,
)


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    return plant(random_trees(rng, 500), rng)


@pytest.fixture(scope="module")
def said(posts):
    noise = np.random.default_rng(2).normal(size=len(posts))
    confidence = 1 / (1 + np.exp(-(2 * posts.real - 1.3 + noise)))
    return posts.assign(real=confidence > 0.5, real_confidence=confidence)


def test_peoples_labels_undo_the_bias_of_a_models(posts, said, rng):
    unchecked = answered(ut.effects(said, ["real"], "score"))
    assert "A model labelled real, and was not checked." in unchecked.reason["real"]
    assert unchecked.ci_high["real"] < EFFECT
    # Unequal chances, so that a correction which ignored them would be far off.
    chance = np.where(said.real, 0.5, 0.1)
    people = posts.assign(probability=chance)[rng.random(len(posts)) < chance]
    found = ut.effects(said, ["real"], "score", human_labels=people)
    naive, corrected, alone = (row_of(found, e) for e in ("aipw", "corrected", "human_only"))
    assert corrected.ci_low < EFFECT < corrected.ci_high
    assert (
        corrected.prevalence_low < posts.real.mean() < corrected.prevalence_high < naive.prevalence
    )
    assert corrected.ci_high - corrected.ci_low < alone.ci_high - alone.ci_low
    assert answered(found).estimator["real"] == "corrected"
    with pytest.raises(ut.InputError, match=r"no random sample.*column `probability`"):
        ut.effects(said, ["real"], "score", human_labels=people.drop(columns="probability"))


def test_a_mislabelled_outcome_is_corrected_too(posts, rng):
    true = posts.assign(angry=posts.score > 0.5)
    said = true.assign(angry=true.angry ^ (rng.random(len(posts)) < 0.25))
    people = true.sample(2000, random_state=0)[["post_id", "angry"]]
    expected = row_of(ut.effects(true, ["real"], "angry"), "aipw").ate
    found = ut.effects(said, ["real"], "angry", human_labels=people)
    corrected = row_of(found, "corrected")
    assert row_of(found, "aipw").ci_high < expected
    assert corrected.ci_low < expected < corrected.ci_high


def test_an_outcome_that_was_only_copied_into_the_sample_costs_no_labels(posts):
    some = posts.head(1200)
    sample = some.sample(300, random_state=0)
    whole, narrow = (
        ut.effects(some, ["real"], "score", human_labels=rows)
        for rows in (sample, sample[["post_id", "real"]])
    )
    pd.testing.assert_frame_equal(whole, narrow)


@pytest.mark.parametrize("dropped", [[], ["real_confidence"]])
def test_a_models_own_labels_are_refused(said, dropped):
    copied = said.sample(300, random_state=0).drop(columns=dropped)
    with pytest.raises(ut.InputError, match="300 labels of real are the same as the model's"):
        ut.effects(said, ["real"], "score", human_labels=copied)


def test_the_models_column_is_not_taken_for_peoples_beside_theirs(posts, said):
    both = said[["post_id", "real"]].assign(gold=posts.real).sample(300, random_state=0)
    with pytest.raises(ut.InputError, match="people's labels may be in 'gold'"):
        ut.effects(said.drop(columns="real_confidence"), ["real"], "score", human_labels=both)


@pytest.mark.parametrize("power", [1, 3])
def test_a_classifiers_score_is_no_chance_of_being_drawn(posts, said, power):
    people = posts.assign(probability=said.real_confidence**power).sample(1000, random_state=0)
    with pytest.raises(ut.InputError, match=r"'probability' is read as.*human_labels.drop\("):
        ut.effects(said, ["real"], "score", human_labels=people)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"post_id": ["x"], "real": [1]}, "is no post's id"),
        ({"post_id": ["p1"], "other": [1]}, "any of real, score"),
        ({"post_id": ["p1"], "real": [None]}, "no cell is filled in"),
        ({"post_id": ["p1"], "real": [1], "probability": [None]}, "is no probability"),
    ],
)
def test_a_bad_table_of_labels_names_its_cause(posts, columns, message):
    with pytest.raises(ut.InputError, match=message):
        ut.effects(posts.head(24), ["real"], "score", human_labels=pd.DataFrame(columns))


@pytest.fixture(scope="module")
def both_mislabelled(posts):
    """A run in which a model labelled the move and the outcome, and the true labels."""
    frame = posts.assign(text="=1+" + posts.post_id, angry=posts.score > 0.5)
    trees, true, *_ = read_posts(frame, NamedColumns(["real", "angry"]))
    said = (true + (np.random.default_rng(1).random(true.shape) < 0.15)) % 2
    return Measurements(trees, said, said, ["real"], "angry", 1), true


def test_the_sheets_weights_stand_for_all_posts(both_mislabelled, rng):
    measured, _ = both_mislabelled
    key = draw_sample(measured, post_weights(measured), 300, rng)
    assert (1 / key.probability).sum() == pytest.approx(len(measured.posts))
    assert 240 < len(key) <= 300
    parents = key.post_id[key.asks_outcome].map(measured.posts.set_index("post_id").parent_id)
    answered = key.post_id[key.asks_moves & key.post_id.isin(measured.posts.parent_id)]
    assert sorted(parents) == sorted(answered)


def filled_sheet(measured, true, size, path):
    key = sheet_key(measured, size, seed=0)
    write_sheet(measured, key, {"real": "It is real."}, path)
    cells = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    assert (cells[2][0], cells[5][2]) == ("real: It is real.", f"=1+{key.post_id.iloc[0]}")
    sheet = pd.DataFrame(cells[5:], key.index, cells[4])
    for name in true.filter(sheet.columns):
        sheet[name] = sheet[name].mask(sheet[name] == "", true[name].map({1: "Y", 0: "No"}))
    return sheet, key


def test_a_filled_sheet_corrects_the_effect(both_mislabelled, rng, tmp_path):
    measured, true = both_mislabelled
    sheet, _ = filled_sheet(measured, true, 1600, tmp_path / "sheet.xlsx")
    sheet[::-1].to_csv(filled := tmp_path / "filled.csv", sep=";", index=False)
    human = read_human_labels(OwnFile("human_labels", filled, {}, {}), measured, 1600)
    assert human.values.real.dropna().equals(true.real[human.values.real.notna()])
    checked = replace(measured, human=human)
    found = move_effects(comparisons(checked), rng)
    expected = row_of(move_effects(comparisons(replace(measured, values=true)), rng), "aipw").ate
    corrected = row_of(found, "corrected")
    assert row_of(found, "aipw").ci_high < expected
    assert corrected.ci_low < expected < corrected.ci_high
    assert label_checks(checked, rng).recall.tolist() == pytest.approx([0.85] * 2, abs=0.07)


@pytest.fixture(scope="module")
def sheet_of_moves(both_mislabelled, tmp_path_factory):
    """A filled sheet for the move alone, a function that reads one, and the labels on it."""
    measured, true = both_mislabelled
    measured = replace(measured, confidence=measured.confidence[["real"]])
    sheet, key = filled_sheet(measured, true, 300, tmp_path_factory.mktemp("sheet") / "a.xlsx")
    labels = true.real.where(true.index.isin(key.index))
    return sheet, lambda rows, seed=0: read_human_labels(rows, measured, 300, seed), labels


def test_a_sheet_outlives_another_draw(sheet_of_moves):
    sheet, read, labels = sheet_of_moves
    own, other = read(sheet), read(sheet, seed=1)
    assert other.values.real.equals(labels)
    assert other.probability[labels.notna()].equals(own.probability.dropna())


def test_a_sheet_that_lost_its_weights_is_told_from_one_of_the_first_format(
    both_mislabelled, sheet_of_moves, rng
):
    sheet, read, _ = sheet_of_moves
    assert read(sheet.drop(columns="draw_weight")).probability.equals(read(sheet).probability)
    measured, true = both_mislabelled
    measured = replace(measured, confidence=measured.confidence[["real"]])
    chance = stratified_chances(measured, 300)
    drawn = rng.random(len(chance)) < chance
    first = pd.DataFrame({"Code": codes_of(measured.posts), "real": true.real})[drawn]
    np.testing.assert_array_equal(read(first).probability.dropna(), chance[drawn])


def test_a_column_that_was_sorted_alone_is_refused_and_both_remedies_work(sheet_of_moves):
    sheet, read, labels = sheet_of_moves
    texts_moved, codes_moved = (sheet.assign(**{n: sorted(sheet[n])}) for n in ("Post", "Code"))
    with pytest.raises(ut.InputError, match=r"does not match its 'Code'.*sorted"):
        read(texts_moved)
    assert read(texts_moved.drop(columns="Post")).values.real.equals(labels)
    assert read(codes_moved.drop(columns="Code")).values.real.equals(labels)


def test_gaps_are_refused_but_not_an_unfinished_sheet(sheet_of_moves):
    sheet, read, _ = sheet_of_moves
    is_early = np.arange(len(sheet)) < 100
    gappy = sheet.assign(real=sheet.real.where(is_early | (sheet.real == "Y"), ""))
    with pytest.raises(ut.InputError, match="is empty, though later ones are filled in"):
        read(gappy)
    assert read(sheet.assign(real=sheet.real.where(is_early, ""))).values.real.count() == 100
    unsure = read(sheet.assign(real=sheet.real.mask(np.arange(len(sheet)) % 10 == 0, "?")))
    assert "could not tell real for 30 posts" in unsure.notes[0]


def test_coders_in_rows_or_columns_give_their_majority(sheet_of_moves):
    sheet, read, labels = sheet_of_moves
    wrong = sheet.real.mask(np.arange(len(sheet)) < 30, sheet.real.map({"Y": "no", "No": "yes"}))
    wide = read(sheet.assign(**{"real": wrong, "real 2": sheet.real, "Real coder 3": sheet.real}))
    long = read(pd.concat([sheet, sheet.assign(real=wrong), sheet]))
    for human in (wide, long):
        assert human.values.real.equals(labels)
        assert "and differ on 30" in human.notes[0]
    tied = pd.concat([sheet, sheet.assign(real=wrong)])
    assert read(tied).values.equals(read(tied[::-1]).values)
    settled = sheet.assign(**{"real": wrong, "real 2": sheet.real, "real final": sheet.real[:30]})
    assert read(settled).values.real.equals(labels)
    assert "'real_anna' are not used" in read(sheet.assign(real_anna=wrong)).notes[0]


def test_label_studios_answers_are_read_and_not_what_it_imported(both_mislabelled, tmp_path):
    measured, true = both_mislabelled

    def annotation(label, **more):
        value = {"choices": ["yes" if label else "no"]}
        return {"result": [{"from_name": "real", "value": value}], **more}

    tasks = [
        {
            "id": n,
            "data": {"post_id": measured.posts.post_id[n], "real": "yes"},
            "annotations": [annotation(1, was_cancelled=True), annotation(true.real[n])][: n % 3],
        }
        for n in range(0, 6000, 10)
    ]
    (path := tmp_path / "export.json").write_text(json.dumps(tasks))
    human = read_human_labels(OwnFile("human_labels", path, {}, {}), measured)
    assert human.values.real.dropna().equals(true.real[20::30])


def test_a_text_that_gives_the_true_move_away_does_not_shrink_the_corrected_effect(rng):
    forum = Forum(rng, (10,) * 300)
    true = forum.coin()
    posts = forum.table(score=forum.passed_down(true) + forum.noise(), real=true & forum.coin())
    posts["text"] += np.where(true, " w1 w2 w3 w1 w2 w3 w1 w2", "")
    people = posts[["post_id"]].assign(real=true).sample(600, random_state=0)
    row = row_of(ut.effects(posts, ["real"], "score", human_labels=people), "corrected")
    assert 0.6 < row.ci_low < 1 < row.ci_high
