"""Files that commit 694ea44 wrote still open, and its calls are not paid for again."""

import json
import os
import shutil
import socket
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import PRESETS

from undertone.models.calls import CallContext
from undertone.models.catalogue import Model
from undertone.models.costs import usage
from undertone.models.hosted import dispatch
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_entry, load_model
from undertone.models.local import loading
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition
from undertone.models.usage import BudgetTracker, read_usage_records, spent
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks import weights
from undertone.papers.threads.prediction import attributions, predict
from undertone.report.runs import load_run
from undertone.storage import read_metadata, read_table
from undertone.workflow.settings import load_settings

FILES = Path(__file__).parent / "694ea44"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
PROMPTS = [Prompt("Is the café open?", system="Be brief."), Prompt("Is it {raining}?")]


@pytest.fixture(autouse=True)
def _nothing_is_sent(monkeypatch):
    def refuse(*arguments):
        pytest.fail("A call that the released cache holds would have been paid for again.")

    monkeypatch.setattr(dispatch, "_connect", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.fixture
def calls(tmp_path):
    """A job's context, on copies of the cache and of the usage records."""
    for name in ("cache", "receipts"):
        shutil.copytree(FILES / name, tmp_path / name)
    budget = BudgetTracker(tmp_path / "receipts", "stance", 10)
    return CallContext(tmp_path / "cache", budget, load_settings(PRESETS, {}).calls)


def plain(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))


def ask(model):
    replies = model.generate(PROMPTS, Decoding(8, keep_cut=True))
    replies += model.generate(PROMPTS[:1], Decoding(8, temperature=0.7, sample=1, keep_cut=True))
    # The release stored a reply's first three fields.
    return [list(astuple(reply)[:3]) for reply in replies + model.choose(PROMPTS, ["yes", "no"])]


@pytest.mark.parametrize("name", EXPECTED["tables"])
def test_a_table_has_the_same_values_and_types(name):
    expected, frame = EXPECTED["tables"][name], read_table(FILES / name)
    assert list(frame.dtypes.astype(str).items()) == list(expected["dtypes"].items())
    assert len(frame) == expected["length"]
    assert plain(frame[:: expected["every"]]) == expected["rows"]
    metadata = read_metadata(FILES / name)
    assert (metadata.key, metadata.provenance.seed) == (expected["key"], expected["seed"])


def test_the_folder_opens_as_a_run():
    assert len(load_run(FILES).claims) == EXPECTED["tables"]["claims.parquet"]["length"]


@pytest.mark.parametrize("name", ["c3t", "tgn", "bigcn"])
def test_tree_weights_give_the_same_predictions(name):
    inputs = [read_table(FILES / f"threads/{n}.parquet") for n in ("posts", "labels", "embeddings")]
    forest, ids, expected = build_forest(*inputs), inputs[0].post_id, EXPECTED["weights"][name]
    model = weights.load_model(FILES / f"threads/{name}.safetensors")
    assert plain(predict(model, forest, ids)) == expected["predictions"]
    logits = model(model.prepare(forest)).sentiment.detach()
    np.testing.assert_allclose(logits, expected["logits"], atol=1e-3)
    if name == "c3t":
        found = pd.DataFrame(plain(attributions(model, forest, ids)))
        pd.testing.assert_frame_equal(found, pd.DataFrame(EXPECTED["attributions"]), atol=1e-3)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_hosted_calls_are_answered_from_the_cache_for_nothing(provider, calls):
    expected = EXPECTED["hosted"][provider]
    spec = load_settings(PRESETS, expected["settings"]).model("mine")
    in_a_notebook = load_model("mine", provider=dict(spec.host), cache_dir=calls.cache_dir)
    for model in (load_entry(spec, calls=calls), in_a_notebook):
        assert ask(model) == expected["answers"]
        assert model.record()["revision"] == "mine-snapshot"
    assert spent(calls.budget.folder) == spent(FILES / "receipts") > 0
    with pytest.raises(pytest.fail.Exception, match="paid for again"):
        load_entry(spec, calls=calls).choose([Prompt("A new one")], ["yes", "no"])


def test_usage_records_give_the_same_sums():
    assert plain(usage(read_usage_records(FILES / "receipts"))) == EXPECTED["usage"]


def test_local_calls_have_the_same_keys_but_for_the_version(tiny, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "VERSION", 2)
    monkeypatch.setattr(loading, "try_to_load_from_cache", lambda *_, **__: "c0ffee/config.json")
    loaded = loading.load_weights(tiny("llama"))
    loaded.network.base_model.forward = lambda *_, **__: pytest.fail(
        "A stored call was made again."
    )
    model = Decoder(Model(name="ours", id="our/model"), 2, calls, loaded)
    edits = [Addition(1, np.arange(32.0)), Ablation(np.eye(32)[3])]
    steered = [list(astuple(reply)) for reply in model.steer(PROMPTS, edits, Decoding(4))]
    assert ask(model) + steered == EXPECTED["local"]["answers"]

    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    Path("folder/model.safetensors").write_bytes(b"weights")
    os.utime("folder/model.safetensors", (10**9, 10**9))
    identity = loading.identity(Model(name="folder", id="folder"), loaded.network)
    assert identity == EXPECTED["local"]["identity_of_a_folder"]
