"""The command and Python give the same audit, and the same SICI, for the same tables."""

import re
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from support import PRESETS, ROOT
from support.scripted import Scripted
from support.workflow import copy_checkout, planned_rules, undertone

import undertone as ut
from undertone.inputs.items.stance import MEASURES
from undertone.questions.audit.audit import TABLES
from undertone.questions.audit.difficulty import DRAWS
from undertone.questions.audit.tables import rater_for, read_tables
from undertone.storage import read_table
from undertone.workflow.settings import load_settings

N, TARGET = 90, "the {plan}"
LAPTOP = load_settings(PRESETS, {"preset": "laptop"})


def test_pythons_models_are_those_of_the_preset_laptop():
    examples = (ROOT / "examples" / f"{name}.csv" for name in ("stance", "predictions"))
    defaults = {name: each.default for name, each in signature(ut.audit).parameters.items()}
    assert signature(ut.sici).parameters["rater"].default == LAPTOP.stance.rater
    assert rater_for(read_tables(*examples), defaults["rater"]) == LAPTOP.stance.rater
    assert defaults["encoder"] == LAPTOP.audit.encoder


def test_pythons_seed_and_resamples_are_those_of_the_preset_laptop():
    seed = signature(ut.audit).parameters["seed"].default
    assert (seed, DRAWS) == (LAPTOP.seed, LAPTOP.bootstrap_draws)


@pytest.mark.parametrize("name", ["deberta-v3-base-nli", "flan-t5-base", "flan-t5-large"])
def test_the_light_rater_helps_the_same_raters_as_under_the_preset_laptop(name):
    settings = load_settings(PRESETS, {"preset": "laptop", "stance": {"rater": name}})
    light = settings.stance.has_light_rater(name)
    rater = Scripted(lambda prompt: len(prompt) % 9 / 10)
    rater.spec = settings.model(name)
    items = pd.read_csv(ROOT / "examples" / "stance.csv")
    expected = ut.sici(items, rater, light=light).sici.tolist()
    assert ut.sici(items, rater).sici.tolist() == expected
    ratings = ut.audit(items, items.stance, rater=rater).ratings
    assert ratings.sici.tolist() == pytest.approx(expected)
    assert (ratings.light_dimensions != "").all() == light == (name != "flan-t5-large")


@pytest.fixture
def tables(rng):
    """Awkward ones: no target, ids under another name, and rows that are lost in four ways."""
    texts = pd.read_csv(ROOT / "examples" / "stance.csv").text.to_numpy()
    gold = rng.choice(["favor", "against", "none"], N).astype(object)
    said = np.where(rng.random(N) < 0.6, gold, np.roll(gold, 1))
    ids = {"example_id": 500 + np.arange(N)}
    items = pd.DataFrame({**ids, "text": rng.choice(texts, N) + " " + rng.choice(texts, N)})
    items = items.assign(label=gold, author=items.index % 30)
    items.loc[3, "text"], items.loc[4, "label"], said[5] = "#NAME?", None, None
    predictions = pd.DataFrame({**ids, "prediction": said, "confidence": rng.integers(55, 99, N)})
    ratings = pd.DataFrame({**ids, "scope": rng.integers(0, 5, N)}).rename(
        columns={"example_id": "id"}
    )
    return {"items": items, "predictions": predictions[:-2][::-1], "ratings": ratings}


@pytest.fixture
def checkout(tmp_path, tables):
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    return copy_checkout(tmp_path)


@pytest.fixture(scope="module")
def rater(tmp_path_factory):
    """A tiny model, as Python takes it and as the command's options name it."""
    from support.tiny_models import RANDOM, build_reader

    folder = build_reader("llama", tmp_path_factory.mktemp("rater") / "tiny")
    options = [f"--set=models.tiny={ {'id': str(folder), **RANDOM} }", "--set=stance.rater=tiny"]
    return ut.load_model(folder, cache_dir=None, **RANDOM), options


def counts_in(notes):
    """The notes that count rows, without the name of their file or argument."""
    return sorted(note.partition(": ")[2] for note in notes if re.search(r"\d of \d+\.$", note))


def assert_same(found, stored):
    pd.testing.assert_frame_equal(found[list(stored)], stored, check_dtype=False, rtol=1e-12)


@pytest.mark.e2e
def test_an_audit_is_the_same_from_the_command_from_frames_and_from_paths(
    checkout, tables, rater, caplog
):
    model, options = rater
    given = "--data", "items.csv", "--predictions", "predictions.csv", "--target", TARGET
    undertone(checkout, "stance", *given, "--set=own.stance_ratings=ratings.csv", *options)
    results = checkout / "results" / "items"
    notes = list(read_table(results / "own_tables.parquet").sentence)
    assert len(counts_in(notes)) == 4
    frames = {name: table.reset_index(drop=True) for name, table in tables.items()}
    for sources in (frames, {name: checkout / f"{name}.csv" for name in tables}):
        caplog.clear()
        found = ut.audit(**sources, rater=model, target=TARGET)
        assert counts_in(caplog.messages) == counts_in(notes)
        assert_same(found.answers, read_table(results / "answers.parquet"))
        for name in [*TABLES, "items", "ratings"]:
            file = f"{'audit_' * (name in TABLES)}{name}.parquet"
            assert_same(getattr(found, name), read_table(results / "stance" / file))
    # Python reads any items as the command `audit` does, and reads the predictions first.
    assert sorted(caplog.messages) == sorted(n.replace("own.stance ", "own.audit ") for n in notes)
    about_sici = found.answers.set_index("question_id").loc["sici_predicts_errors"]
    assert (pd.notna(about_sici.ci_low), "Its AUC" in about_sici.reason) == (True, True)


@pytest.mark.e2e
def test_sici_is_the_same_from_the_command_from_a_frame_and_from_a_path(checkout, tables, rater):
    model, options = rater
    file = "results/items/stance/raters/tiny.parquet"
    training = "--set=own.stance_training=examples/stance.csv"  # or else SemEval's is fetched
    undertone(checkout, "stance", file, "--data=items.csv", "--target", TARGET, training, *options)
    stored = read_table(checkout / file)[[*MEASURES, "status"]]
    assert stored.sici.nunique() > N / 2
    for source in (tables["items"], checkout / "items.csv"):
        rated = ut.sici(source, model, target=TARGET)
        assert list(rated.index[rated.status != "ok"]) == [3]
        assert_same(rated.drop(3).reset_index(drop=True), stored)


@pytest.mark.e2e
def test_items_that_have_a_sici_need_no_rater_and_no_target(checkout, tables, rng):
    items = tables["items"].assign(sici=rng.random(N).round(3))
    items.to_csv(checkout / "items.csv", index=False)
    own = "own={stance: items.csv, predictions: predictions.csv}"
    assert "weights" not in planned_rules(checkout, "--config", own)
    undertone(checkout, f"--set={own}", "--name", "given")
    found = ut.audit(items, tables["predictions"].reset_index(drop=True))
    assert "sici_predicts_errors" in set(found.answers.question_id)
    assert_same(found.answers, read_table(checkout / "results" / "given" / "answers.parquet"))
    assert read_table(checkout / "results" / "given" / "usage.parquet").empty


@pytest.mark.e2e
def test_any_classifier_is_audited_alike_by_the_command_and_its_texts_stay_text(tmp_path):
    checkout, items = copy_checkout(tmp_path), pd.read_csv(ROOT / "examples" / "reviews.csv")
    items = items.assign(text="<b>$1</b> " + items.text).head(400)
    items[["id", "prediction"]].to_csv(checkout / "rule.csv", index=False)
    (items := items.drop(columns=["prediction", "confidence"])).to_csv(
        checkout / "mine.csv", index=False
    )
    undertone(checkout, "audit", "--data=mine.csv", "--predictions=rule.csv", "--model=sst-2")
    found, results = (
        ut.audit(items, checkout / "rule.csv", model="sst-2"),
        checkout / "results" / "mine",
    )
    assert_same(
        found.answers[["subject", "answer"]],
        read_table(results / "answers.parquet")[["subject", "answer"]],
    )
    assert_same(found.slices, read_table(results / "audit" / "audit_slices.parquet"))
    assert set(found.differences.better) == {"sst-2"}
    page = (results / "report.html").read_text()
    assert "<b>$1" not in page
    assert page[: page.index("Does it beat the majority")].count("<blockquote>&lt;b&gt;$1") == 9
