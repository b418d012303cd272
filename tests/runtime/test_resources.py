"""What jobs ask for, and which gpus they get."""

import stat
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.models.catalogue import ModelSpec
from undertone.runtime.gpus import VISIBLE, reserve, visible_gpus
from undertone.runtime.resources import Needs, halved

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


def test_an_encoder_is_never_given_a_second_card():
    assert needs(8, 10, "fine_tuning", task="embedding").gpus == 1


@given(st.floats(0.01, 400), st.floats(1, 10), WORK)
def test_a_larger_model_asks_for_no_less_and_its_weights_fit(billions, factor, work):
    small, large = needs(billions, work=work), needs(billions * factor, work=work)
    for quantity in ("gpus", "threads", "mem_mb"):
        assert getattr(small, quantity) <= getattr(large, quantity)
    assert 60 <= small.runtime(60) <= large.runtime(60)
    assert small.gpus * 40 > 2 * billions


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
