"""What reruns after a change, on the few jobs that draw the stance items."""

import os
import subprocess
import sys

import pytest
from support.workflow import copy_checkout, copy_run, planned_rules, snakemake

from undertone.storage import read_metadata, read_table

pytestmark = pytest.mark.e2e

SAMPLE = "results/sample/stance/sample.parquet"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("finished"))
    snakemake(folder, SAMPLE)
    return folder


@pytest.fixture
def checkout(finished, tmp_path):
    """A copy has none of Snakemake's own records, as after a move to another machine."""
    return copy_run(finished, tmp_path / "copy")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_moved_folder_reruns_what_its_new_settings_change(checkout):
    (checkout / "results" / "sample").rename(checkout / "results" / "B")
    moved = [SAMPLE.replace("sample/", "B/"), "--config", "name=B"]
    edit(checkout / "scripts" / "stance" / "items.py", "\nwith ", "\n# A comment.\nwith ")
    (checkout / "sample" / "vast" / "vast_test.csv").touch()
    assert planned_rules(checkout, *moved) == set()
    assert planned_rules(checkout, *moved, "seed=1") == {"stance_items"}


@pytest.mark.parametrize(
    ("file", "old", "new", "corpora"),
    [
        ("papers/stance/corpora.py", "VAST = Corpus(", "VAST = None or Corpus(", 1),
        ("papers/stance/items.py", "SAMPLE = ", "SAMPLE = None or ", 0),
    ],
)
def test_an_edit_to_a_reader_or_a_declaration_reruns_it(checkout, file, old, new, corpora):
    edit(checkout / "src" / "undertone" / file, old, new)
    planned = snakemake(checkout, SAMPLE, "--dry-run")
    assert (planned.count("\nrule corpus:"), planned.count("\nrule stance_items:")) == (corpora, 1)


def test_an_older_file_moved_over_the_users_table_is_read(checkout):
    for name in ("older", "mine"):
        (checkout / f"{name}.csv").write_text(f"text,target\n{name} text,tea")
    os.utime(checkout / "older.csv", (0, 0))
    run = [SAMPLE, "--config", "own={stance: mine.csv}", "preset=sample", "name=sample"]
    snakemake(checkout, *run)
    (checkout / "older.csv").replace(checkout / "mine.csv")
    snakemake(checkout, *run)
    assert read_table(checkout / SAMPLE).text.tolist() == ["older text"]


def test_touch_declares_results_current(checkout):
    run = [SAMPLE, "--config", "seed=1"]
    snakemake(checkout, "--touch", *run)
    assert planned_rules(checkout, *run) == set()


def alone(checkout, script, *arguments, typed=""):
    command = [sys.executable, "-m", "pdb", f"scripts/{script}.py", *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    done = subprocess.run(
        command, cwd=checkout, env=environment, input=typed, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_a_script_runs_alone_in_a_debugger(checkout):
    before = read_table(checkout / SAMPLE)
    lines = (checkout / "scripts" / "stance" / "items.py").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "job.write" in text)
    typed = f"b {line}\nc\np job.params.seed * 111\nc\nq\n"
    said = alone(checkout, "stance/items", "--config", "seed=7", typed=typed)
    assert "(Pdb) 777" in said
    assert read_metadata(checkout / SAMPLE).provenance.seed == 7
    assert not read_table(checkout / SAMPLE).equals(before)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("stance/fits", "with these targets first: results/sample/stance/outcomes.parquet"),
        ("stance/own_predictions", "No job of this run uses"),
    ],
)
def test_a_script_that_cannot_run_alone_says_why(checkout, script, message):
    assert message in alone(checkout, script, typed="c\nq\n")
