"""Each kind of role over HTTP to `transformers serve`. Its small model's answers may be null."""

import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import tenacity
import yaml
from support.workflow import copy_checkout, snakemake

from undertone.models.costs import usage
from undertone.models.usage import read_usage_records
from undertone.storage import read_table

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STATUSES = {"ok", "truncated", "unreadable"}
BRIEF = {"steering": {"alphas": [0, 2]}, "matched_pairs": 1}
ROLES = {
    "judge": "empathy/instruments/served/scores",
    "rater": "stance/ratings",
    "predictor": "stance/predictions",
    "prompted": "threads/prompted/served",
}


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype=float32"]
    with subprocess.Popen([*serve, "--host=127.0.0.1", f"--port={port}"]) as server:
        try:
            patience = {"stop": tenacity.stop_after_delay(300), "wait": tenacity.wait_fixed(1)}
            tenacity.Retrying(**patience)(httpx2.get, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.slow
def test_every_role_is_served_and_the_estimate_is_within_a_quarter(tmp_path, address):
    served = {"id": MODEL, "provider": "mine", "answer_tokens": 6, "token_overhead": 30}
    config = {
        "providers": {"mine": {"base_url": address, "concurrency": 2}},
        "models": {"served": served},
        "calls": {"max_null_share": 1},
        "empathy": {"judges": ["served"], "prompts": {"emotional": 1, "neutral": 1}} | BRIEF,
        "stance": {
            "rater": "served",
            "more_raters": [],
            "predictors": ["served"],
            "items_per_corpus": 2,
            "interventions": {"methods": ["few_shot", "chain_of_thought"]},
        },
        "threads": {"prompted": {"models": ["served"], "replies": 2}},
    }
    (copy_checkout(tmp_path) / "config.yaml").write_text(yaml.safe_dump(config))
    results = tmp_path / "results" / "sample"
    snakemake(tmp_path, "estimate")
    snakemake(tmp_path, *(f"results/sample/{table}.parquet" for table in ROLES.values()))
    for table in ROLES.values():
        assert set(read_table(results / f"{table}.parquet").status) <= STATUSES

    estimate = read_table(results / "estimate.parquet").query("model == 'served'")
    counted = usage(read_usage_records(results / "receipts")).query("model == 'served'")
    both = estimate.merge(counted, on="study", suffixes=("_estimated", ""))
    print(both.filter(regex="study|calls|input"))
    assert both.study.tolist() == ["empathy", "stance", "threads"]
    assert (both.calls > 0).all()
    assert not both.unconfirmed.any()
    # Steered replies that come out alike are judged once, which no estimate can know beforehand.
    share = both.calls / both.calls_estimated
    assert (share <= 1).all()
    assert (share[both.study != "empathy"] == 1).all()
    assert (share * both.input_tokens_estimated / both.input_tokens).between(0.75, 1.25).all()
