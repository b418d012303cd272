"""Hosted roles in the workflow, against loopback servers."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest
import yaml
from support.provider import KEY, Provider, Response
from support.workflow import copy_checkout, planned_rules, snakemake

from undertone.storage import read_metadata, read_table

PRICE = {"input": 100, "output": 0, "date": "2026-01-01"}  # a cent for each of the server's calls
CONCURRENCY = 4
ITEMS = 20
PREDICTIONS = "results/sample/stance/predictors/b.parquet"


@pytest.fixture
def server():
    with Provider(latency=0.01) as server:
        yield server


@pytest.fixture
def checkout(tmp_path, server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)
    host = {"base_url": server.url, "key_variable": "TEST_KEY", "concurrency": CONCURRENCY}
    config = {
        "studies": ["stance"],
        "providers": {"openai": host},
        "models": {name: {"id": name, "provider": "openai", "price": PRICE} for name in "ab"},
        "stance": {
            "rater": "a",
            "more_raters": [],
            "predictors": ["b"],
            "items_per_corpus": ITEMS // 2,
            "interventions": {"methods": ["chain_of_thought"]},
        },
    }
    (copy_checkout(tmp_path) / "config.yaml").write_text(yaml.safe_dump(config))
    return tmp_path


@pytest.mark.e2e
def test_from_the_estimate_through_a_spent_budget_to_a_replay(checkout, server, monkeypatch):
    results, calls = checkout / "results" / "sample", 10 * ITEMS
    monkeypatch.delenv("TEST_KEY")
    assert "To pay: about $" in snakemake(checkout, "estimate")
    assert read_table(results / "estimate.parquet").calls.tolist() == [7 * ITEMS, 3 * ITEMS]
    refusal = snakemake(checkout, succeeds=False)
    assert "TEST_KEY is not set" in refusal
    assert "localrule" not in refusal
    assert not server.bodies

    monkeypatch.setenv("TEST_KEY", KEY)
    said = snakemake(checkout, "--config", "budget=1", succeeds=False)
    assert "The budget of $1 is used up" in said
    assert "Traceback" not in said
    assert 80 <= len(server.bodies) <= 100
    said += snakemake(checkout, "--config", "budget=2.5")
    assert len(server.bodies) == calls
    assert server.most_in_flight <= CONCURRENCY  # though two jobs were ready at once
    usage = read_table(results / "usage.parquet")
    assert (usage.calls.sum(), usage.input_tokens.sum()) == (calls, 100 * calls)
    assert "cost $2.000, of the run's budget of $2.5" in (results / "report.html").read_text()
    rater = read_metadata(results / "stance" / "ratings.parquet").provenance.models["a"]
    assert rater["revision"] == "a-snapshot"
    assert KEY not in said
    assert not [p for p in checkout.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]

    cheaper = ["providers={openai: {concurrency: 9}}", "models={a: {price: {input: 1}}}"]
    assert planned_rules(checkout, "--config", "budget=3", *cheaper) == {"report", "all"}

    monkeypatch.delenv("TEST_KEY")
    again = PREDICTIONS.replace("sample", "again")
    snakemake(checkout, again, "--config", "name=again", "replay=true")
    assert read_table(checkout / again).equals(read_table(checkout / PREDICTIONS))
    assert len(server.bodies) == calls


@pytest.mark.slow
def test_a_kill_repeats_only_the_calls_in_flight_and_a_new_model_all(checkout, server):
    all_hang, released = threading.Barrier(CONCURRENCY + 1), threading.Event()

    def hang(body):
        all_hang.wait(60)
        released.wait(60)
        return Response()

    server.script = [server.answer] * 9 + [hang] * CONCURRENCY
    command = [sys.executable, "-m", "snakemake", PREDICTIONS, "--cores=all"]
    with subprocess.Popen(command, cwd=checkout, start_new_session=True) as run:
        try:
            all_hang.wait(300)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
            released.set()
    snakemake(checkout, "--unlock")
    snakemake(checkout, PREDICTIONS, "--rerun-incomplete")
    assert len({json.dumps(body) for body in server.bodies}) == ITEMS
    assert len(server.bodies) == ITEMS + CONCURRENCY

    snakemake(checkout, PREDICTIONS, "--config", "models={b: {id: c}}")
    assert [body["model"] for body in server.bodies[ITEMS + CONCURRENCY :]] == ["c"] * ITEMS
