"""What the command says of a run's time and downloads, before the run's models start."""

import re

import pytest
from support import PRESETS, ROOT
from support.workflow import copy_checkout, undertone

from undertone.models.dry_run import DryRunModels
from undertone.models.timing import has_bfloat16, seconds_for
from undertone.papers.sources import SOURCES
from undertone.workflow.command.outlook import describe_downloads, describe_time, shares_left
from undertone.workflow.estimate import seconds_left, unsized
from undertone.workflow.preflight import Requirements
from undertone.workflow.progress import NO_MODEL, Progress, Step
from undertone.workflow.settings import load_settings

ABSENT = {"big": {"id": "nobody/big", "billions": 1.5}, "odd": {"id": "nobody/odd"}}
SETTINGS = load_settings(PRESETS, {"models": ABSENT})
ANSWERS = "results/stance/stance/answers.parquet"
FILES = "--data", "examples/stance.csv", "--predictions", "examples/predictions.csv"
AUDIT = ANSWERS, "stance", *FILES, "--model", "flan-t5-small"


def test_downloads_are_named_with_their_sizes():
    needed = Requirements(
        [*SOURCES["epitome"], *SOURCES["vast"]], [*map(SETTINGS.model, ABSENT)], []
    )
    assert describe_downloads(needed) == (
        "It will download big (3.0 GB), odd (size unknown) and the corpora epitome and vast."
    )
    assert describe_downloads(Requirements([], [], [])) == ""


def test_the_time_comes_with_any_cost_and_is_no_promise_for_a_gpu():
    assert describe_time(1500, 0, False).startswith("The run will take about 25 minutes")
    assert "$" not in describe_time(1500, 0, False)
    assert describe_time(1500, 2.5, True).endswith(
        "faster. Its hosted calls will cost about $2.50."
    )


def test_only_the_work_of_steps_that_are_still_to_run_is_counted():
    def seconds(*left):
        steps = [
            Step("stance_rate/big", 90, 1, True, models=["big"]),
            Step("stance_predict/big", 30, 1, True, models=["big"]),
            Step("stance_rate/flan-t5-base", 90, 1, True, models=["flan-t5-base"]),
            Step("stance_fits", 20, 1, False),
        ]
        shares = shares_left((step, place in left) for place, step in enumerate(steps))["stance"]
        assert set(shares) == {"big", "flan-t5-base", NO_MODEL}
        return seconds_left(models, shares, 1e9)

    models = DryRunModels(SETTINGS.model)
    for name in ("big", "flan-t5-base"):
        models[name].read(["word " * 1000])
    assert seconds(0, 1, 2, 3) == pytest.approx(seconds_for(models, 1e9, has_bfloat16()))
    assert seconds() == 0 < seconds(3) < seconds(2) < seconds(1)
    assert seconds(0) == pytest.approx(3 * seconds(1))


def test_a_local_model_of_unknown_size_is_not_taken_to_need_no_time():
    models = DryRunModels(SETTINGS.model)
    for name in ("big", "odd", "gpt-4o"):
        models[name].read(["word"])
    assert unsized(models) == ["odd"]


def test_the_time_left_starts_from_the_estimate():
    progress = Progress(steps={1: Step("a", 30, 1, True), 2: Step("b", 600, 0.5, True)})
    progress.expect(2000)
    assert progress.seconds_left() == pytest.approx(2000)


@pytest.mark.e2e
def test_a_long_run_says_its_time_before_its_model_starts_and_a_finished_one_does_not(tmp_path):
    said = undertone(copy_checkout(tmp_path), *AUDIT, "--cores=1")
    assert re.search(r"The run will take about \d minutes?,", said), said
    again = undertone(tmp_path, *AUDIT)
    assert ("Nothing to be done" in again, "will take" in again) == (True, False)


@pytest.mark.e2e
def test_an_estimate_that_fails_stops_no_run(tmp_path):
    estimator = copy_checkout(tmp_path) / "src/undertone/workflow/estimate.py"
    estimator.write_text("1 / 0")
    (tmp_path / "scripts/audit/systems.py").write_text("[open(f, 'w') for f in snakemake.output]")
    said = undertone(tmp_path, *AUDIT, "--cores=1")
    assert "There is no estimate of the time" in said
    log = (tmp_path / "results/stance/logs/run.log").read_text()
    assert log.index("ZeroDivisionError") < log.index("rule stance_systems")
    assert (tmp_path / ANSWERS).exists()


@pytest.mark.e2e
def test_a_run_without_a_model_waits_for_no_estimate_and_is_no_trial(tmp_path):
    (copy_checkout(tmp_path) / "src/undertone/workflow/estimate.py").write_text("1 / 0")
    moves = "--data", ROOT / "examples/moves.csv", "--move", "apology", "--outcome", "score"
    said = undertone(tmp_path, "threads", *moves, "--preset", "sample")
    assert not re.search("estimate of the time|will take|download|trial", said, re.I), said
    assert "Yes." in said
