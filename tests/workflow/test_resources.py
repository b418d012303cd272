"""What jobs ask for, and which GPUs they get."""

import json
import stat
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.models.catalogue import ModelSpec
from undertone.models.config import kv_bytes_per_token, read_config
from undertone.workflow.gpus import VISIBLE, reserve, visible_gpus
from undertone.workflow.resources import Needs, halved

WORK = st.sampled_from(["scoring", "generation", "fine_tuning"])


def needs(billions, gpu_gb=40, work="scoring", **entry):
    return Needs(ModelSpec(id="a/b", billions=billions, **entry), work, gpu_gb)


@pytest.mark.parametrize(
    ("billions", "gpu_gb", "gpus"), [(8, 24, 1), (14.7, 24, 2), (14.7, 40, 1), (70, 80, 3)]
)
def test_a_model_gets_as_many_gpus_as_hold_it(billions, gpu_gb, gpus):
    assert needs(billions, gpu_gb).gpus == gpus


def test_float32_and_the_cpu_take_four_bytes_a_parameter():
    sizes = [needs(8), needs(8, dtype="float32"), needs(8, None), needs(8, None, dtype="bfloat16")]
    assert [need.weights_gb for need in sizes] == [16, 32, 32, 16]
    assert needs(8, None).gpus == 0
    assert needs(8, None, dtype="int8").weights_gb == 32
    assert needs(8, task="classification").weights_gb == 32


def test_an_encoder_is_never_given_a_second_gpu():
    assert needs(8, 10, "fine_tuning", task="embedding").gpus == 1


@given(st.floats(0.01, 400), st.floats(1, 10), WORK)
def test_a_larger_model_asks_for_no_less_and_its_weights_fit(billions, factor, work):
    small, large = needs(billions, work=work), needs(billions * factor, work=work)
    for quantity in ("gpus", "threads", "mem_mb"):
        assert getattr(small, quantity) <= getattr(large, quantity)
    assert 60 <= small.runtime(60) <= large.runtime(60)
    assert small.gpus * 40 > 2 * billions


GEMMA_2_9B = {
    "num_hidden_layers": 42,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 256,
    "hidden_size": 3584,
    "torch_dtype": "bfloat16",
}


@pytest.mark.parametrize(
    ("config", "size"),
    [
        (GEMMA_2_9B, 344_064),
        ({"text_config": GEMMA_2_9B}, 344_064),
        ({"n_layer": 12, "n_head": 12, "n_embd": 768}, 36_864),
        ({"d_model": 512}, None),
    ],
)
def test_a_tokens_keys_and_values_follow_from_the_config(config, size):
    assert kv_bytes_per_token(config, 2) == size


def test_memory_follows_from_the_models_files_once_they_are_at_hand(tmp_path):
    spec = ModelSpec(id=str(tmp_path), dtype="bfloat16")
    assert (read_config(spec), Needs(spec, "generation", 40).billions) == (None, 8)
    (tmp_path / "config.json").write_text(json.dumps(GEMMA_2_9B))
    with (tmp_path / "model.safetensors").open("wb") as sparse:
        sparse.truncate(18_400_000_000)
    whole, shrunk = (Needs(spec, "generation", gpu_gb, 128, 300) for gpu_gb in (None, 40))
    assert whole.billions == 9.2
    assert (round(whole.working_gb), round(shrunk.working_gb)) == (44, 29)
    assert (shrunk.gpus, Needs(spec, "generation", 24).gpus) == (1, 2)
    assert Needs(spec, "generation", 40, new_tokens=2000).gpus == 2


def test_the_batch_halves_down_to_one():
    assert [halved(6, attempt) for attempt in (1, 2, 3, 4)] == [6, 3, 1, 1]


def test_jobs_get_gpus_of_their_own_and_give_them_back(tmp_path):
    with ExitStack() as first, ExitStack() as second:
        assert reserve("abc", 1, tmp_path, first) == ["a"]
        assert reserve("abc", 2, tmp_path, second) == ["b", "c"]
        first.close()
        assert reserve("abc", 1, tmp_path, first) == ["a"]


def test_more_jobs_than_gpus_share_them_evenly(tmp_path):
    with ExitStack() as held:
        assert [reserve("ab", 1, tmp_path, held)[0] for _ in range(4)] == list("abab")
        assert reserve("ab", 3, tmp_path, held) == ["a", "b"]


@pytest.mark.parametrize(("shown", "gpus"), [("2,3", ["2", "3"]), ("", []), ("-1", [])])
def test_the_users_choice_of_gpus_is_kept(monkeypatch, shown, gpus):
    monkeypatch.setenv(VISIBLE, shown)
    assert visible_gpus() == gpus


@pytest.mark.parametrize(("code", "gpus"), [(0, ["GPU-1", "GPU-2"]), (9, [])])
def test_gpus_are_listed_by_the_driver_if_it_works(monkeypatch, tmp_path, code, gpus):
    (tool := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho GPU-1; echo GPU-2; exit {code}")
    tool.chmod(stat.S_IRWXU)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(VISIBLE, raising=False)
    assert visible_gpus() == gpus
