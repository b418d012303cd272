"""bfloat16 and int8 on a CPU: when they are chosen, what stays float32, and how far they stray."""

import os
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
import torch
import transformers as tf
from support import PRESETS
from support.tiny_models import RANDOM, quick_and_rest

from undertone import InputError, load_model
from undertone.models import config
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local import precision
from undertone.models.local.encoders import SentenceEncoder
from undertone.storage import Provenance
from undertone.workflow.preflight import Requirements, check_run
from undertone.workflow.reruns.parameters import model_parameter
from undertone.workflow.settings import load_settings

PROMPTS = [Prompt(text) for text in ("Is it?", "Is it raining up there?", "No", "Why not? " * 9)]


@pytest.fixture
def processor(monkeypatch):
    monkeypatch.delenv(config.CPU_DTYPE_VARIABLE)
    return lambda **features: monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)


@pytest.fixture(autouse=True)
def tiny_models_may_take_int8(monkeypatch):
    monkeypatch.setattr(config, "NARROWEST_FOR_INT8", 0)


def loaded(spec, **options):
    return load_model(spec.id, **{"cache_dir": None, "max_null_share": 1} | RANDOM | options)


def log_odds(model):
    chances = [list(choice.probabilities.values()) for choice in model.choose(PROMPTS, "abcdefg")]
    return np.log(chances)


@pytest.mark.parametrize(
    ("features", "family", "options", "dtype"),
    [
        ({"avx512_bf16": True}, "llama", {}, "bfloat16"),
        ({"amx_bf16": True}, "t5", {}, "bfloat16"),
        ({"avx512_bf16": False, "avx2": True}, "llama", {}, "float32"),
        ({"avx512_bf16": True}, "llama", {"dtype": "float32"}, "float32"),
        ({"avx512_bf16": True}, "llama", {"plain_transformers": True}, "float32"),
        ({"avx512_bf16": True}, "bloom", {}, "float32"),
        ({}, "bloom", {"dtype": "bfloat16"}, "bfloat16"),
    ],
)
def test_auto_is_bfloat16_where_the_processor_has_it(
    tiny, processor, features, family, options, dtype
):
    processor(**features)
    assert loaded(tiny(family), **options).record()["dtype"] == dtype


def test_the_variable_says_what_auto_means(tiny, processor, monkeypatch):
    processor(avx512_bf16=True)
    monkeypatch.setenv(config.CPU_DTYPE_VARIABLE, "Float32")
    assert loaded(tiny("llama")).record()["dtype"] == "float32"
    monkeypatch.setenv(config.CPU_DTYPE_VARIABLE, "half")
    with pytest.raises(InputError, match="UNDERTONE_CPU_DTYPE is 'half'"):
        loaded(tiny("llama"))


def test_the_variable_reruns_the_jobs_of_the_models_that_it_concerns(monkeypatch):
    settings, found = load_settings(PRESETS, {"models": {"flan-t5-base": {"dtype": "int8"}}}), []
    for name in ("float32", "bfloat16"):
        monkeypatch.setenv(config.CPU_DTYPE_VARIABLE, name)
        models = map(settings.model, ["flan-t5-small", "flan-t5-base", "minilm", "gpt-4o"])
        found.append(list(map(model_parameter, models)))
    assert [a != b for a, b in zip(*found, strict=True)] == [True, False, False, False]


def test_a_table_that_mixes_precisions_records_both():
    narrow, wide = (Provenance(models={"m": {"dtype": d}}) for d in ("bfloat16", "float32"))
    assert (wide | wide).models["m"]["dtype"] == "float32"
    assert (wide | narrow | wide).models["m"]["dtype"] == "bfloat16 and float32"


def test_an_encoder_whose_distances_are_compared_stays_float32(tiny, processor):
    processor(avx512_bf16=True)
    spec = Model(name="encoder", id=tiny("roberta").id, task="embedding")
    assert SentenceEncoder(spec).record()["dtype"] == "float32"


@pytest.mark.parametrize("family", quick_and_rest(precision.FAMILIES, quick={"llama", "t5"}))
def test_bfloat16_is_near_float32_with_or_without_its_instructions(tiny, processor, family):
    exact, found = log_odds(loaded(tiny(family), dtype="float32")), []
    for has_it in (True, False):
        processor(avx512_bf16=has_it)
        found.append(log_odds(loaded(tiny(family), dtype="bfloat16")))
    errors = [np.abs(scores - exact).mean() / exact.std() for scores in found]
    assert all(1e-5 < error < 0.05 for error in errors)
    assert np.abs(found[0] - found[1]).mean() < 0.5 * np.abs(found[0] - exact).mean()


@pytest.mark.parametrize("stored_as", [torch.float32, torch.bfloat16, torch.float16])
def test_the_residual_stream_and_the_logits_stay_float32(tiny, tmp_path, stored_as):
    tf.AutoModelForCausalLM.from_pretrained(tiny("llama").id, dtype=stored_as).save_pretrained(
        tmp_path
    )
    tf.AutoTokenizer.from_pretrained(tiny("llama").id).save_pretrained(tmp_path)
    model = load_model(tmp_path, dtype="bfloat16", cache_dir=None)
    narrow = {n for n, w in model.network.named_parameters() if w.dtype != torch.float32}
    assert narrow == {name for name, _ in model.network.named_parameters() if "_proj." in name}
    states = torch.tensor(model.activations(PROMPTS)[0].layers)
    assert not torch.equal(states, states.bfloat16().float())


def test_int8_is_near_float32_whatever_the_batch(tiny):
    exact = log_odds(loaded(tiny("flan-t5")))
    model, alone = (loaded(tiny("flan-t5"), dtype="int8", batch_size=size) for size in (16, 1))
    assert model.record()["dtype"] == "int8"
    np.testing.assert_allclose(log_odds(model), log_odds(alone), atol=1e-3)
    assert 1e-5 < np.abs(log_odds(model) - exact).mean() / exact.std() < 0.02
    assert model.generate(PROMPTS, Decoding(3)) == alone.generate(PROMPTS, Decoding(3))


def test_the_int8_encoder_gives_each_token_the_state_that_float32_does(tiny):
    tokens, mask = torch.arange(3, 63).view(3, 20), torch.ones(3, 20, dtype=torch.long).tril(12)
    with torch.inference_mode():
        exact, found = (
            loaded(tiny("flan-t5"), dtype=dtype).network.encoder(tokens, mask)[0][mask.bool()]
            for dtype in ("float32", "int8")
        )
    assert ((found - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.04


def test_each_precision_has_a_call_cache_of_its_own(tiny, tmp_path):
    dtypes = "float32", "bfloat16", "int8"
    models = [loaded(tiny("flan-t5"), dtype=dtype, cache_dir=tmp_path) for dtype in dtypes]
    assert len({model.caller.cache.folder for model in models}) == 3


@pytest.mark.parametrize(
    ("family", "options"), [("llama", {}), ("t5", {}), ("flan-t5", {"plain_transformers": True})]
)
def test_int8_is_refused_where_it_is_not_offered(tiny, family, options):
    with pytest.raises(InputError, match=r"cannot run in int8.* Set its dtype to auto"):
        loaded(tiny(family), dtype="int8", **options)


def test_a_run_refuses_int8_before_any_job_starts(tiny):
    settings = load_settings(PRESETS, {"models": {"m": {"id": tiny("llama").id, "dtype": "int8"}}})
    with pytest.raises(InputError, match="No job was started:\n  'm' cannot run in int8"):
        check_run(settings, Requirements([], [], []), date(2026, 1, 1))


def test_int8_is_refused_for_flan_t5_small_and_on_a_gpu(monkeypatch):
    monkeypatch.undo()

    def products(width, device):
        config = tf.T5Config(d_model=width, feed_forward_proj="gated-gelu")
        spec = Model(name="flan", id="flan", dtype="int8")
        return precision.reduced_products(spec, config, torch.device(device))

    assert products(768, "cpu") == "int8"
    for refused in (512, "cpu"), (768, "cuda"):
        with pytest.raises(InputError, match="Set its dtype to auto"):
            products(*refused)


@pytest.mark.e2e
def test_onnx_runtimes_telemetry_is_off_before_it_is_imported():
    watch = """
import os, sys
class Watch:
    def find_spec(self, name, *rest):
        if name == "onnxruntime":
            sys.exit(os.environ.get("ORT_DISABLE_TELEMETRY") != "1")
sys.meta_path.insert(0, Watch())
import undertone.models.local.int8
sys.exit(2)
"""
    unset = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    assert subprocess.run([sys.executable, "-c", watch], env=unset).returncode == 0
