"""The command and Python give the same answers, numbers and notes for the same table."""

import json
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from support import ROOT
from support.tiny_models import build_wired
from support.workflow import copy_checkout, undertone

import undertone as ut
from undertone.resources import PRESETS
from undertone.storage import read_table
from undertone.workflow.settings import load_settings

SORRY = {"sorry": "The author regrets something."}
OF_A_FILE_ALONE = ("own.threads has", "Columns ignored", "It has ")


def test_pythons_defaults_are_the_commands():
    own = {"threads": ROOT / "examples" / "moves.csv", "moves": SORRY, "outcome": "score"}
    run = load_settings(PRESETS, {"preset": "laptop", "own": own})
    asked = run.asked("threads").settings
    of_effects, of_annotate = (signature(each).parameters for each in (ut.effects, ut.annotate))
    assert [of_effects[name].default for name in ("hops", "sheet_posts", "seed")] == [
        asked.plan.hops,
        asked.sheet_posts,
        run.seed,
    ]
    assert list(of_effects["covariates"].default) == asked.plan.covariates
    assert of_annotate["model"].default == asked.labeller
    assert of_annotate["student"].default == run.own.student
    assert (of_annotate["context"].default is not None) == asked.show_parent


@pytest.fixture
def checkout(tmp_path):
    """A checkout with posts.csv, whose rows are shuffled, and some repeated, lost or incomplete."""
    posts = pd.read_csv(ROOT / "examples" / "moves.csv", dtype={"score": "Int64", "time": "Int64"})
    posts["author"] = [f"u{n}" for n in np.random.default_rng(0).integers(60, size=len(posts))]
    posts.loc[[17, 44], "parent_id"] = "gone"
    posts.loc[5::90, "score"] = None
    posts.loc[[8, 26], "time"] = None
    posts.loc[35, "text"] = "[deleted]"
    posts = pd.concat([posts, posts[:3]]).sample(frac=1, random_state=0)
    posts.to_csv(tmp_path / "posts.csv", index=False)
    return copy_checkout(tmp_path)


@pytest.fixture
def labeller(tmp_path):
    """A model that finds "sorry", misses "apologise", and is misled by "minutes"."""
    template = (
        "{% set said = messages[-1].content %}{{ said }} "
        "{{ '<hit>' if 'orry' in said else '<near>' if 'minutes' in said else '<miss>' }}"
    )
    odds = {"<hit>": 3, "<near>": 0.5, "<miss>": -2}
    logits = {(word, "no"): 20 for word in odds} | {(w, "yes"): 20 + n for w, n in odds.items()}
    texts = [*pd.read_csv(ROOT / "examples" / "moves.csv").text, *SORRY.values()]
    vocabulary = {("<end>", word): 0 for word in " ".join(texts).lower().split()}
    return build_wired(tmp_path / "labeller", [], template, logits=logits | vocabulary)


def command(checkout, *arguments):
    undertone(checkout, *arguments, "--data", "posts.csv", "--name", "mine", "--cores", "1")
    return checkout / "results" / "mine"


def assert_same(results, found):
    stored, answers = (read_table(results / f"{n}.parquet") for n in ("threads/effects", "answers"))
    assert stored.ate.count() >= 5
    pd.testing.assert_frame_equal(found[list(stored)], stored, check_dtype=False, rtol=1e-6)
    given = found.dropna(subset="answer")
    for column in ("answer", "reason", "n_needed"):
        assert given[column].tolist() == answers[column].tolist()
    assert given.tag.tolist() == answers.subject.tolist()


def notes_of(results, file):
    said = read_table(results / "own_tables.parquet").sentence
    notes = said[said.str.startswith(file)].str.removeprefix(f"{file}: ")
    return [note for note in notes if not note.startswith(OF_A_FILE_ALONE)]


def warned_of(caplog, argument):
    start = f"`{argument}`: "
    return [said.removeprefix(start) for said in caplog.messages if said.startswith(start)]


@pytest.mark.e2e
def test_columns(checkout, caplog):
    moves = ["--move", "apology", "--move", "link"]
    results = command(checkout, "threads", *moves, "--outcome", "score")
    found = ut.effects(pd.read_csv(checkout / "posts.csv"), ["apology", "link"], "score")
    assert_same(results, found)
    assert warned_of(caplog, "posts") == notes_of(results, "posts.csv")
    for what in ("repeat another", "traced to a root", "without a time", "value of score"):
        assert what in caplog.text


@pytest.mark.e2e
def test_a_definition_and_then_peoples_labels(checkout, labeller, caplog):
    entry = {"id": str(labeller), "dtype": "float32"}
    question = [
        *("threads", "--move", "sorry=" + SORRY["sorry"], "--outcome", "score"),
        *("--set", f"models.tiny={json.dumps(entry)}", "--set", "threads.labeller.teacher=tiny"),
    ]
    results = command(checkout, *question)
    model = ut.load_model(labeller, dtype="float32", cache_dir=None)
    labelled = ut.annotate(pd.read_csv(checkout / "posts.csv"), SORRY, model)
    stored = read_table(results / "threads" / "defined_labels.parquet").set_index("post_id")
    in_python = labelled.drop_duplicates("id").set_index("id").loc[stored.index]
    np.testing.assert_allclose(in_python.sorry_confidence, stored.confidence, rtol=1e-4)
    assert 0.05 < stored.value.mean() < 0.95
    assert_same(results, ut.effects(labelled, ["sorry"], "score"))

    command(checkout, "labelling_sheet", *question)
    book = CalamineWorkbook.from_path(results / "threads" / "labelling_sheet.xlsx")
    header, *rows = book.get_sheet_by_index(0).to_python()[4:]
    sheet = pd.DataFrame(rows, columns=header)
    sheet["sorry"] = np.where(sheet.Post.str.contains("orry|apologise"), "yes", "no")
    sheet.loc[::50, "sorry"] = "?"
    sheet.to_csv(checkout / "filled.csv", index=False)
    command(checkout, *question, "--set", "own.human_labels=filled.csv")
    found = ut.effects(labelled, ["sorry"], "score", human_labels=sheet)
    assert_same(results, found)
    assert found.dropna(subset="answer").estimator.tolist() == ["corrected"]
    assert "could not tell sorry for 6 posts" in caplog.text
    assert warned_of(caplog, "human_labels") == notes_of(results, "filled.csv")[1:]


@pytest.mark.slow
def test_many_posts_get_a_student_which_the_table_and_the_methods_name(checkout, labeller):
    rng, number = np.random.default_rng(0), np.arange(31_000)
    words = pd.read_csv(ROOT / "examples" / "moves.csv").text.str.lower().str.split().explode()
    words = words[words.str.isalpha() & ~words.str.contains("orry|minutes")].unique()
    is_sorry = rng.random(len(number)) < 0.2
    texts = ["sorry " * each + " ".join(rng.choice(words, 4)) for each in is_sorry.tolist()]
    posts = pd.DataFrame({"id": number, "text": texts, "score": rng.normal(size=len(number))})
    posts["parent_id"] = pd.Series(number - 1, dtype="Int64").where(number % 5 > 0)
    posts.to_csv(checkout / "posts.csv", index=False)
    entry = {"id": str(labeller), "dtype": "float32"}
    results = command(
        checkout,
        *("threads", "--move", "sorry=" + SORRY["sorry"], "--outcome", "score"),
        *("--set", f"models.tiny={json.dumps(entry)}", "--set", "threads.labeller.teacher=tiny"),
    )
    stored = read_table(results / "threads" / "defined_labels.parquet")
    assert set(stored.labeller) == {"tiny", "minilm"}
    assert (stored.value == is_sorry[stored.post_id.astype(int)]).mean() > 0.99
    share = (stored.labeller == "minilm").mean()
    assert f"{share:.0%} came from minilm" in (results / "report.html").read_text("utf-8")
