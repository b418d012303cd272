"""The setting `plain_transformers`, and batches that must fit a GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as tf
from support import PRESETS
from support.tiny_models import RANDOM

from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_model
from undertone.models.local import decoding, device, likelihood, loading
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition
from undertone.workflow.reruns.parameters import model_parameter
from undertone.workflow.settings import load_settings

PROMPTS = [Prompt(text) for text in ("Is it?", "Is it raining up there?", "No")]
EDITS = [None, Addition(1, np.arange(32.0)), Ablation(np.eye(32)[3])]
OURS = [
    (loading, "use_fast_kernels"),
    (likelihood, "packs"),
    (likelihood, "EncoderDecoderCache"),
    (decoding, "_in_slots"),
]


def answers(model):
    replies = model.generate(PROMPTS, Decoding(4, temperature=1, keep_cut=True))
    if isinstance(model, Decoder):
        replies += model.steer(PROMPTS, EDITS, Decoding(4))
    return replies, [c.probabilities["yes"] for c in model.choose(PROMPTS, ["yes", "no"])]


@pytest.mark.parametrize(("architecture", "parts"), [("llama", 3), ("t5", 2)])
def test_it_gives_the_same_answers_without_our_code_or_its_stored_replies(
    tiny, tmp_path, monkeypatch, architecture, parts
):
    used = set()
    for module, name in OURS:

        def spy(*args, name=name, real=getattr(module, name)):  # noqa: B008
            used.add(name)
            return real(*args)

        monkeypatch.setattr(module, name, spy)
    ours = load_model(tiny(architecture).id, cache_dir=tmp_path, **RANDOM)
    replies, chances = answers(ours)
    assert len(used) == parts
    used.clear()
    plain = load_model(ours.spec.id, cache_dir=tmp_path, plain_transformers=True, **RANDOM)
    assert answers(plain) == (replies, pytest.approx(chances, rel=1e-3))
    assert not used
    assert plain.caller.cache.folder != ours.caller.cache.folder
    assert plain.record() == ours.record() | {"plain_transformers": True}


def test_the_setting_reaches_the_parameters_of_local_models_alone():
    usual, plain = (load_settings(PRESETS, {"plain_transformers": on}) for on in ("false", "true"))
    changed = [
        model_parameter(usual.model(name)) != model_parameter(plain.model(name))
        for name in ("smollm2-135m", "minilm", "gpt-6-luna")
    ]
    assert changed == [True, True, False]


@pytest.fixture
def gemma_2_9b(monkeypatch):
    """Its shape, with its 18.5 GB of weights spread over GPUs of these sizes in GB."""

    def on(*gpus):
        free = [gb * 1e9 - 18.5e9 / len(gpus) - 1e9 for gb in gpus]
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda gpu: (free[gpu.index], 80e9))
        monkeypatch.setattr(torch.cuda, "get_per_process_memory_fraction", lambda gpu: 1)
        monkeypatch.setattr(torch.cuda, "memory_reserved", lambda gpu: 0)
        monkeypatch.setattr(torch.cuda, "memory_allocated", lambda gpu: 0)
        shape = {"num_hidden_layers": 42, "num_attention_heads": 16, "num_key_value_heads": 8}
        weights = [SimpleNamespace(device=torch.device("cuda", n)) for n in range(len(gpus))]
        return SimpleNamespace(
            config=tf.Gemma2Config(hidden_size=3584, head_dim=256, **shape),
            dtype=torch.bfloat16,
            parameters=lambda: weights,
        )

    return on


@pytest.mark.parametrize(
    ("gpus", "rows"), [([40], 64), ([80], 128), ([24], 8), ([19.5], 1), ([80, 16], 32)]
)
def test_an_ablation_takes_the_rows_that_fit(gemma_2_9b, gpus, rows):
    assert device.rows_that_fit(gemma_2_9b(*gpus), 128, prompt_tokens=150, new_tokens=300) == rows


def test_a_limit_on_torchs_share_of_the_gpu_is_kept(gemma_2_9b, monkeypatch):
    network = gemma_2_9b(80)
    monkeypatch.setattr(torch.cuda, "get_per_process_memory_fraction", lambda gpu: 0.5)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda gpu: 18.5e9)
    assert device.free_bytes(network) == 40e9 - 18.5e9


def test_a_model_generates_in_the_batches_that_fit_and_records_them(tiny, monkeypatch):
    model = load_model(tiny("llama").id, cache_dir=None)
    replies, sizes = model.steer(PROMPTS, EDITS, Decoding(4)), []
    assert model.record()["batch_size"] == 16
    monkeypatch.setattr(device, "free_bytes", lambda network: 130_000)
    model.network.lm_head.register_forward_pre_hook(lambda _, given: sizes.append(len(given[0])))
    assert model.steer(PROMPTS, EDITS, Decoding(4)) == replies
    assert max(sizes) == model.record()["batch_size"] == 2
