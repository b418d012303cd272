"""`open` and `paper` on the sample's data, with tiny models of their architectures."""

from contextlib import ExitStack

import pytest
import yaml
from support import ROOT
from support.provider import KEY, Provider
from support.tiny_models import RANDOM, build_reader
from support.workflow import copy_checkout, snakemake

from undertone.storage import read_metadata, read_table

DECODERS = {
    "llama-3-8b": "llama",
    "llama-3.1-8b": "llama",
    "gemma-2-9b": "gemma2",
    "qwen2.5-7b": "qwen2",
    "mistral-7b": "mistral",
    "phi-4": "phi3",
}
ENCODERS = {
    "roberta-base": "roberta",
    "deberta-base": "deberta",
    "minilm": "bert",
    "mpnet": "mpnet",
}
SAMPLE = yaml.safe_load((ROOT / "presets" / "sample.yaml").read_text())
# Sizes alone: every model, role, method, baseline and ablation is the preset's.
SMALL = {
    "sample_data": True,
    "verify_corpora": False,
    "bootstrap_draws": 100,
    "parallel_models": 2,
    "budget": None,
    "calls": {"max_null_share": 1},  # random weights may end a reply at once
    "empathy": {
        "items_per_level": 20,
        "shuffles": 5,
        "prompts": {"emotional": 5, "neutral": 5},
        "completions": {"max_new_tokens": 4},
        "steering": {"max_new_tokens": 6},
        "ablation": {"max_new_tokens": 6, "random_directions": 2},
        "random_matched": {"directions": 4, "per_prompt": 2, "kl_tokens": 3},
        "classifier": {"epochs": 1},
        "later_judge_replies": 60,
        "matched_pairs": 6,
    },
    "stance": {
        "items_per_corpus": 30,
        "agreement_per_corpus": 6,
        "interventions": {"items_per_corpus": 6, "notes": {"max_new_tokens": 6}},
    },
    "threads": {
        "events": SAMPLE["threads"]["events"],
        "prompted": {"replies": 8, "summary_tokens": 6},
        "training": {"max_epochs": 1},
        "seeds": 1,
        "in_domain_seeds": 1,
        "planted_threads": 50,
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "dtype"), [("open", "bfloat16"), ("paper", "float32")])
def test_a_full_preset_runs_to_its_report(preset, dtype, tmp_path, monkeypatch):
    checkout, results = copy_checkout(tmp_path), tmp_path / "results" / preset
    catalogue = yaml.safe_load((ROOT / "presets" / "models.yaml").read_text())["models"]
    models = {name: {"retires": None} for name, entry in catalogue.items() if "retires" in entry}
    for name, family in (DECODERS | ENCODERS).items():
        models[name] = {"id": str(build_reader(family, tmp_path / family)), "dtype": dtype}
        models[name] |= RANDOM if name in DECODERS else {}
    monkeypatch.setenv("TEST_KEY", KEY)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with ExitStack() as running:
        names = "openai", "anthropic", "deepseek", "moonshot"
        servers = {name: running.enter_context(Provider(name)) for name in names}
        providers = {n: {"base_url": s.url, "key_variable": "TEST_KEY"} for n, s in servers.items()}
        config = SMALL | {"preset": preset, "models": models, "providers": providers}
        (checkout / "config.yaml").write_text(yaml.safe_dump(config))
        snakemake(checkout, "--keep-going")
    assert {bool(server.bodies) for server in servers.values()} == {preset == "paper"}
    assert (results / "report.html").exists()
    claims = read_table(results / "claims.parquet")
    assert set(claims.claim_id[claims.subject.isna()]) == {"E11"}
    used = read_metadata(results / "claims.parquet").provenance.models
    assert set(ENCODERS) <= set(used)
    assert {used[name]["dtype"] for name in DECODERS} == {dtype}
