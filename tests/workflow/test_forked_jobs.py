"""Which of a run's jobs are forked, and that it changes no result."""

import os
import signal
import sys

import pytest
from support.faults import Running
from support.workflow import assert_equal_tables, copy_checkout, planned_jobs, snakemake

pytestmark = [
    pytest.mark.e2e,
    pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux"),
]
CORPORA = [f"results/sample/corpora/{name}.parquet" for name in ("vast", "esconv", "epitome")]


def forked(folder):
    """Whether each job was forked, by the first line of its log."""
    logs = (folder / "results" / "sample" / "logs").rglob("*.log")
    firsts = [log.read_text().partition("\n")[0] for log in logs if log.name != "run.log"]
    return [line.endswith(", forked") for line in firsts]


def test_every_job_of_the_sample_is_forked(sample_run):
    assert "cannot be forked" not in sample_run[1]
    assert sum(forked(sample_run[0])) > 100


def test_jobs_of_their_own_make_the_same_tables(sample_run, tmp_path):
    targets = [
        "results/sample/stance/raters/flan-t5-base.parquet",
        "results/sample/figures/empathy_layers.png",
    ]
    said = snakemake(copy_checkout(tmp_path), *targets, "--config", "fork_jobs=false")
    assert "fork_jobs is off" in said
    assert not any(forked(tmp_path))
    assert_equal_tables(sample_run[0], tmp_path, least=8)


def test_nothing_is_forked_on_macos(tmp_path):
    rules = copy_checkout(tmp_path) / "rules" / "forking.smk"
    rules.write_text(rules.read_text().replace("sys.platform", "'darwin'"))
    assert "only on Linux" in snakemake(tmp_path, *CORPORA)
    assert forked(tmp_path) == [False] * 3


def test_a_job_that_has_a_gpu_is_not_forked(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    jobs = [job for job in planned_jobs(copy_checkout(tmp_path), "stance") if "gpu" in job]
    assert {(job["gpu"], "preload" in job) for job in jobs} == {("0", True), ("1", False)}


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("fork_jobs", [True, False])
def test_ctrl_c_leaves_no_process_and_the_same_command_finishes_the_work(tmp_path, fork_jobs):
    script = copy_checkout(tmp_path) / "scripts" / "corpus.py"
    waits = "    if not Path('waited').exists(): Path('waited').touch(); time.sleep(60)"
    script.write_text(f"import time; from pathlib import Path\n{script.read_text()}{waits}")
    command = [*CORPORA, "--cores=1", "--config", f"fork_jobs={fork_jobs}"]
    run = Running(tmp_path, *command).until((tmp_path / "waited").exists)
    os.killpg(run.process.pid, signal.SIGINT)
    assert "The run was interrupted." in run.ends(well=False)
    assert "KeyboardInterrupt" in (log := tmp_path / "results/sample/logs/run.log").read_text()
    with pytest.raises(ProcessLookupError):
        os.killpg(run.process.pid, 0)
    Running(tmp_path, *command).ends()
    assert "3 of 3 steps" in log.read_text()
    assert forked(tmp_path) == [fork_jobs] * 3
