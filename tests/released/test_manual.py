"""What the manual of commit 904dbc8 shows still works, but for the changelog's breaks."""

import doctest
import inspect
import json
import shlex
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
from support import PRESETS, ROOT
from support.workflow import copy_checkout, undertone

import undertone as ut
from undertone.workflow.settings import flatten, load_settings

MANUAL = json.loads((Path(__file__).parent / "904dbc8" / "manual.json").read_text())
REMOVED = {
    "own.audit_only",
    "steering_search.paper_protocol",
    "empathy.steering.random_directions",
    "empathy.steering.random_alphas",
    "stance.interventions.notes.temperature",  # the manual has the word, for a provider
}
# They need earlier runs, or a person's work. `test_the_examples_that_follow_a_run` has them.
AFTER_A_RUN = ("compare", "own.threads_model", "own.human_labels", "returned_sheets")


def test_only_the_settings_that_the_changelog_names_are_gone():
    known = dict(flatten(load_settings(PRESETS, {}).model_dump()))
    assert set(MANUAL["settings"]) - set(known) <= REMOVED
    assert all(f"`{key}`" in (ROOT / "CHANGELOG.md").read_text() for key in REMOVED)


@pytest.mark.parametrize("name", MANUAL["signatures"])
def test_a_function_takes_the_same_arguments(name):
    thing, released = resolve_name(name.replace("ut.", "undertone:")), MANUAL["signatures"][name]
    if released:
        by_position = [key for key, kind in released.items() if kind == "positional_or_keyword"]
        by_keyword = [key for key, kind in released.items() if kind == "keyword_only"]
        signature = inspect.signature(thing)
        assert list(signature.parameters)[: len(by_position)] == by_position
        signature.bind(*by_position, **dict.fromkeys(by_keyword))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's folder, with the files that the examples name."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "results" / "published", tmp_path / "results" / "published")
    (tmp_path / "medians.py").write_text("def method(activations, labels): ...")
    for name in ("reviews.xlsx", "RC_2019-06.zst"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "given", [c for c in MANUAL["configs"] if "answer" not in c], ids=lambda c: "+".join(c)
)
def test_a_config_file_is_accepted(given, folder):
    known = dict(flatten(load_settings(PRESETS, given).model_dump()))
    assert set(given) <= set(known)


@pytest.mark.e2e
@pytest.mark.parametrize(
    "command", [line for line in MANUAL["commands"] if not any(w in line for w in AFTER_A_RUN)]
)
def test_a_command_plans_its_run(command, folder):
    (folder / "examples").rename(folder / "ours")
    words = shlex.split(command)
    starts_no_job = words[:1] in (["--help"], ["--init"], ["--redraw"], ["check"])
    said = undertone(copy_checkout(folder), *["--dry-run"] * (not starts_no_job), *words)
    assert starts_no_job or "This was a dry-run" in said


@pytest.mark.slow
def test_the_examples_that_follow_a_run(sample_run, tmp_path):
    folder = shutil.copytree(sample_run[0], tmp_path / "checkout")

    def run(word):
        (command,) = (line for line in MANUAL["commands"] if word in line)
        trial = ["--preset", "sample"] * ("threads.csv" in command)
        return undertone(folder, *shlex.split(command), *trial)

    run("--seed 1")
    assert "seed" in run("compare")
    run("--name trees")
    assert "Report" in run("own.threads_model")
    run("labelling_sheet")
    sheet = folder / "results" / "sorry" / "threads" / "labelling_sheet.xlsx"
    rows = pd.read_excel(sheet, header=4, engine="calamine")
    rows["sorry"] = rows.Post.str.contains("orry|apologise").map({True: "yes", False: "no"})
    rows.to_excel(folder / "filled.xlsx", index=False)
    assert "This is corrected" in run("own.human_labels")


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(MANUAL["python"].keys() - {"clusters.md", "models.md"}))
def test_a_pages_python_runs(page, folder, sample_run, monkeypatch):
    """The two that are left out hold a Snakefile, and names that stand for the user's models."""
    (folder / "results" / "sample").symlink_to(sample_run[0] / "results" / "sample")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    names = {}
    for block in MANUAL["python"][page]:
        exec(block, names)
    assert names["ut"] is ut


@pytest.mark.slow
@pytest.mark.parametrize("example", MANUAL["doctests"], ids=lambda example: example[4:40])
def test_an_example_of_the_reference_prints_the_same(example, folder):
    announced = {  # in the changelog: one more answer, and four more claims
        "['beats_majority', 'misses_a_label']": (
            "['beats_majority', 'misses_a_label', 'fails_on_a_slice']"
        ),
        "claim_id.nunique()\n31": "claim_id.nunique()\n35",
    }
    for before, now in announced.items():
        example = example.replace(before, now)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    runner.run(doctest.DocTestParser().get_doctest(example, {"ut": ut, "pd": pd}, "", None, 0))
    assert (runner.failures, runner.tries > 0) == (0, True)
