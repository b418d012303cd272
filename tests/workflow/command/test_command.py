"""The `undertone` command on machines and with files that a user may bring."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from support import ROOT
from support.faults import Running
from support.workflow import copy_checkout, snakemake


def undertone(folder, *arguments, before="", **variables):
    environment = {k: v for k, v in os.environ.items() if not k.endswith(("_KEY", "HF_TOKEN"))}
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            f"{before}\nfrom undertone.workflow.cli import main; main()",
            *arguments,
        ],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.e2e
def test_check_says_how_a_table_is_read_and_starts_nothing(tmp_path):
    (tmp_path / "mine.csv").write_text("Tweet;Topic;Likes\nGood.;tea;3\nBad.;tea;1")
    status, said = undertone(tmp_path, "check", "--config", "own={stance: mine.csv}")
    assert (status, "Nothing was found." in said) == (0, True), said
    for words in ("mine.csv", "2 rows", "Tweet", "Likes", "torch 2.", "computation ran on the"):
        assert words in said
    assert not (tmp_path / "results").exists()


@pytest.mark.e2e
def test_check_gives_every_problem_at_once(tmp_path):
    (tmp_path / "broken.csv").write_text("id,parent_id,text\n1,,a\n1,,b")
    given = ["preset=paper", "studies=all", "own={threads: broken.csv}"]
    variables = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_TOKEN_PATH": "none"}
    status, said = undertone(
        tmp_path, "check", "--config", *given, CUDA_VISIBLE_DEVICES="99", **variables
    )
    plan, _, problems = said.partition("What would stop the run")
    assert "data/vast/vast_test.csv is missing" in plan
    for words in ("broken.csv, row 3", "OPENAI_API_KEY is not", "is gated", "cannot use the GPU"):
        assert words in problems
    assert (status, "Traceback" in said) == (1, False)


@pytest.mark.e2e
def test_a_run_starts_no_solver_that_is_built_for_x86(tmp_path):
    no_rosetta = (
        "import pulp\n"
        "def solve(*given, **named): raise OSError(86, 'Bad CPU type in executable')\n"
        "pulp.LpProblem.solve = solve"
    )
    targets = [f"results/sample/corpora/{name}.parquet" for name in ("vast", "esconv")]
    status, said = undertone(tmp_path, *targets, "--cores=1", before=no_rosetta)
    assert (status, "Bad CPU type" in said) == (0, False), said


@pytest.mark.e2e
def test_a_table_gives_the_same_run_from_the_config_file_as_from_the_options(tmp_path):
    asked = "--data", "examples/moves.csv", "--move", "apology", "--outcome", "score"
    assert undertone(copy_checkout(tmp_path), "threads", *asked)[0] == 0
    with (tmp_path / "config.yaml").open("a") as config:
        config.write("own: {threads: examples/moves.csv, moves: [apology], outcome: score}")
    assert "Nothing to be done" in snakemake(tmp_path)
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["moves"]


def test_the_profile_leaves_the_status_checks_to_the_plugin():
    """squeue alone misses a job that left the queue between two checks, and waits for ever."""
    assert "status" not in (ROOT / "profiles" / "slurm" / "config.yaml").read_text()


def test_the_version_is_ours(tmp_path):
    assert undertone(tmp_path, "--version")[1].startswith(f"Undertone {version('undertone')},")


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("stanse", "There is no target 'stanse'. Did you mean 'stance'?"),
        ("--prest laptop", "unrecognized arguments: --prest."),
        ("stance check --cores 2", "--cores does not apply to check"),
        ("--jobs x", "must be integer"),
        ("--set stance.ratr=x", "Did you mean stance.rater?"),
    ],
)
def test_a_slip_gets_its_remedy_and_little_else(tmp_path, typed, message):
    status, said = undertone(tmp_path, *typed.split())
    assert (status, message in said, len(said.splitlines()) <= 2) == (1, True, True), said


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("raise InputError('Row 3 is odd.\\nMend it.')", "Undertone: Row 3 is odd.\nMend it.\n"),
        ("1 / 0", "ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 9)", "It may have run out of memory"),
    ],
)
def test_a_failed_step_ends_with_the_lines_that_matter(tmp_path, fault, line):
    (copy_checkout(tmp_path) / "scripts" / "corpus.py").write_text(
        "from undertone.workflow.script import current_job\n"
        "from undertone.errors import InputError\n"
        "import logging\n"
        "with current_job():\n"
        "    logging.getLogger('undertone.x').warning('Two rows are left out.')\n"
        f"    {fault}\n"
    )
    said = Running(tmp_path, "results/sample/corpora/vast.parquet").ends(well=False)
    assert "Warning: Two rows are left out.\n" in said
    assert "Its log is results/sample/logs/corpus/vast.log" in said
    assert (line in said, len(said.splitlines()) < 18) == (True, True), said
    assert "Error in rule corpus" in (tmp_path / "results/sample/logs/run.log").read_text()


@pytest.mark.e2e
def test_a_terminal_gets_a_live_summary_and_other_uses_their_whole_output(tmp_path):
    target = "results/sample/corpora/vast.parquet"
    _, said = undertone(tmp_path, target, TTY_COMPATIBLE="1", TTY_INTERACTIVE="1", TERM="xterm")
    assert all(words in said for words in ("data and report", "0 of 1 steps", "left."))
    assert "Finished jobid" not in said
    assert "Finished jobid" in undertone(tmp_path, target, "--full-output", "--force")[1]
    assert "\tok\tno update" in undertone(tmp_path, target, "--summary")[1]
    assert undertone(tmp_path, "--until", "stance_items")[0] == 0  # there is no report to quote
    assert "\nstance_rate\n" in undertone(tmp_path, "--list-rules")[1].replace(" ", "\n")
