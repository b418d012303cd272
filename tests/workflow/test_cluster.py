"""The shipped profile on a real SLURM, and what the rules ask for."""

import json
import re

import pytest
import yaml
from support.server import serving
from support.workflow import (
    assert_equal_tables,
    copy_checkout,
    planned_jobs,
    snakemake,
    through_slurm,
)

from undertone.papers.sources import BY_PATH
from undertone.storage import read_metadata, read_table

PREDICTIONS = "results/sample/stance/predictors/flan-t5-small.parquet"
ON_A_GPU = {
    *(f"empathy_{step}" for step in ("activations", "completions", "steering", "distances")),
    *(f"empathy_{step}" for step in ("train", "classify", "judge")),
    *(f"stance_{step}" for step in ("rate", "predict", "methods")),
    *(f"threads_{step}" for step in ("labeller_embeddings", "embeddings", "prompted")),
}


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path)


def rule_of(job):
    return re.fullmatch(r"rule_(.+?)(_wildcards_.*)?", job["Comment"])[1]


def gpus_of(job):
    return job.get("TresPerJob", "")


@pytest.mark.e2e
def test_a_cancelled_job_is_retried_with_more_room_and_half_the_batch(checkout, tiny, with_slurm):
    config = {"models": {"flan-t5-small": {"id": tiny("t5").id, "min_option_mass": 0}}}
    (checkout / "config.yaml").write_text(yaml.safe_dump(config))
    *plain, cancelled, retried = through_slurm(with_slurm, checkout, "--cancel", PREDICTIONS)
    assert {(job["Partition"], gpus_of(job)) for job in plain} == {("cpu", "")}
    for job in (cancelled, retried):
        assert (rule_of(job), job["Partition"]) == ("stance_predict", "gpu")
        assert re.fullmatch(r"gres.gpu.1", gpus_of(job))
    asked = [(j["JobState"], j["TimeLimit"], j["MinMemoryNode"]) for j in (cancelled, retried)]
    assert asked == [("CANCELLED", "00:30:00", "7000M"), ("COMPLETED", "01:00:00", "14000M")]
    assert len(read_table(checkout / PREDICTIONS)) == 194
    made = read_metadata(checkout / PREDICTIONS).provenance
    assert made.models["flan-t5-small"]["batch_size"] == 8


@pytest.mark.slow
def test_the_sample_gives_the_same_tables_through_slurm(checkout, sample_run, with_slurm):
    jobs = through_slurm(with_slurm, checkout)
    assert {job["JobState"] for job in jobs} == {"COMPLETED"}
    assert {rule_of(job) for job in jobs if gpus_of(job)} == ON_A_GPU
    assert all((job["Partition"] == "gpu") == bool(gpus_of(job)) for job in jobs)
    assert "weights" not in set(map(rule_of, jobs))
    assert (checkout / "results" / "sample" / "report.html").exists()
    assert_equal_tables(checkout, sample_run[0])


@pytest.mark.parametrize("preset", ["open", "paper"])
@pytest.mark.e2e
def test_a_full_preset_keeps_the_network_on_the_login_node_and_the_gpus_for_models(
    checkout, preset
):
    given = ["--profile=profiles/slurm", "--config", f"preset={preset}", "gpu_memory=24GB"]
    with (checkout / "Snakefile").open("a") as snakefile:  # a dry run does not print this
        snakefile.write('Path("local.txt").write_text(" ".join(workflow._localrules))')
    jobs, local = planned_jobs(checkout, *given), (checkout / "local.txt").read_text().split()
    jobs = [job for job in jobs if job["rule"] != "all"]
    for job in jobs:
        needs_network = job["rule"] in {"download", "weights"} or job.get("hosted") == "1"
        assert (job["rule"] in local) == needs_network, job
        assert min(int(job["mem_mb"]), int(job["runtime"])) > 0
        assert job["slurm_partition"] == ("cpu" if job["gpu"] == "0" else "gpu")
    gpus = {job["rule"]: int(job["gpu"]) for job in jobs}
    assert (gpus["threads_annotator"], gpus["threads_tagger"], gpus["report"]) == (2, 1, 0)
    assert [job["gpu"] for job in jobs if job["rule"] == "threads_train"] == ["1"] * 66
    assert any(job.get("hosted") == "1" for job in jobs) == (preset == "paper")


@pytest.mark.e2e
def test_without_gpu_memory_no_job_asks_for_a_gpu(checkout):
    jobs = planned_jobs(checkout, "--profile=profiles/slurm", "--config", "gpu_memory=null")
    assert {(job.get("gpu", "0"), job["slurm_partition"]) for job in jobs} == {("0", "cpu")}


@pytest.mark.e2e
@pytest.mark.parametrize(
    ("gpus", "allowed", "seen"),
    [
        ("4,7", [], ["4", "7"]),
        pytest.param("4", [], ["4", "alone"], marks=pytest.mark.slow),
        pytest.param("4", ["--resources=gpu=2"], ["4", "4"], marks=pytest.mark.slow),
    ],
)
def test_on_one_machine_jobs_share_no_gpu_unasked(checkout, monkeypatch, gpus, allowed, seen):
    """Two raters' scripts are replaced by one that waits for the other, and says what it sees."""
    (checkout / "scripts" / "stance" / "rate.py").write_text(
        "import os, time\nfrom pathlib import Path\n"
        "from undertone.workflow.script import current_job\n"
        "with current_job() as job:\n"
        "    Path(job.wildcards.model + '.started').touch()\n"
        "    for _ in range(60):\n"
        "        if met := len(list(Path().glob('*.started'))) == 2: break\n"
        "        time.sleep(0.2)\n"
        "    time.sleep(1)\n"
        "    Path(job.output[0]).write_text(os.environ['CUDA_VISIBLE_DEVICES'] if met else 'alone')"
    )
    config = {"models": {name: {"id": str(checkout / "envs")} for name in "ab"}}
    (checkout / "config.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", gpus)
    outputs = [f"results/sample/stance/raters/{name}.parquet" for name in "ab"]
    snakemake(checkout, *outputs, "--cores=2", *allowed)
    assert sorted((checkout / output).read_text() for output in outputs) == seen


def test_corpora_models_and_keys_that_are_missing_come_in_one_message(checkout, monkeypatch):
    for name in ("HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_CACHE", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HOME", str(checkout / "hub"))
    stance = {"rater": "gemma-2-9b", "more_raters": ["hosted", "lost"]}
    models = {"hosted": {"id": "h", "provider": "openai"}, "lost": {"id": "/no/such/folder"}}
    config = {"preset": "open", "stance": stance, "models": models}
    (checkout / "config.yaml").write_text(json.dumps(config))
    sources = checkout / "src" / "undertone" / "papers" / "sources.py"
    with serving(b"gone", 404) as url:
        text = sources.read_text().replace(BY_PATH["semeval2016/stancedataset.zip"].url, url)
        sources.write_text(text.replace("https://raw.githubusercontent.com", url))
        said = snakemake(checkout, "results/open/stance/ratings.parquet", succeeds=False)
    for problem in [
        "data/semeval2016/stancedataset.zip is missing",
        "data/vast/vast_test.csv is missing",
        "the server answers 404",
        "'gemma-2-9b' is gated",
        "'/no/such/folder' is neither a folder nor a name",
        "OPENAI_API_KEY is not set",
    ]:
        assert problem in said.partition("No job was started")[2]
    assert not (checkout / "results").exists()
