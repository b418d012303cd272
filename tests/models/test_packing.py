"""Prompts that share beginnings, and edits that share layers, against padded batches."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.tiny_models import RANDOM, build_reader, quick_and_rest

from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local import packing
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition

TEXTS = ["", "I", "I am", "I am so very tired of it all.", "I was there.", "Why not? " * 40]
PROMPTS = [Prompt(text, system="Be kind.") for text in TEXTS]


@pytest.fixture(scope="module", params=quick_and_rest(packing.FAMILIES, quick={"llama"}))
def decoder(request, tmp_path_factory):
    folder = build_reader(request.param, tmp_path_factory.mktemp("packing") / request.param)
    return Decoder(Model(name=request.param, id=str(folder), **RANDOM), batch_size=17)


@pytest.fixture
def padded(monkeypatch):
    def run(work):
        with monkeypatch.context() as patch:
            patch.setattr(packing, "FAMILIES", ())
            return work()

    return run


def tokens_read(decoder, layer, work):
    """The positions that one layer computes."""
    sizes = []
    hook = lambda _, given: sizes.append(given[0].shape[:2].numel())  # noqa: E731
    with decoder.layers[layer].register_forward_pre_hook(hook):
        work()
    return sum(sizes)


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=150), min_size=1, max_size=12))
def test_each_node_sees_its_own_text_up_to_itself_and_nothing_else(texts):
    class Network:
        dtype, device = torch.float32, torch.device("cpu")

    found = list(packing.packs(texts, Network.device))
    assert sorted(index for pack in found for index in pack.paths) == list(range(len(texts)))
    for pack in found:
        inputs = pack.inputs(Network)
        prefixes = {tuple(texts[i][: n + 1]) for i in pack.paths for n in range(len(texts[i]))}
        assert len(pack.tokens) == len(prefixes) <= 150 + packing.BRANCH_NODES
        for index, path in pack.paths.items():
            assert inputs["input_ids"][0, path].tolist() == texts[index]
            assert inputs["position_ids"][0, path].tolist() == list(range(len(path)))
            expected = torch.zeros(len(path), len(pack.tokens), dtype=torch.bool)
            expected[:, path] = torch.ones(len(path), len(path), dtype=torch.bool).tril()
            assert torch.equal(inputs["attention_mask"][0, 0, path] == 0, expected)


def test_choices_equal_the_padded_ones_for_less_work(decoder, padded):
    def choose():
        return decoder.choose(PROMPTS, ["favor", "against", "qzx", "qzy", "7"])

    for packed, plain in zip(choose(), padded(choose), strict=True):
        logs = [np.log(list(choice.probabilities.values())) for choice in (packed, plain)]
        np.testing.assert_allclose(*logs, atol=2e-3)
    assert 5 * tokens_read(decoder, 0, choose) < tokens_read(decoder, 0, lambda: padded(choose))


@pytest.mark.parametrize("temperature", [0, 1.5])
def test_replies_equal_the_padded_ones_as_finished_rows_leave(
    decoder, padded, rng, monkeypatch, temperature
):
    vector = rng.normal(size=32)
    edits = [None, Addition(2, 9 * vector), Ablation(np.eye(32)[3])]
    edits += [Addition(1, 5 * vector), Addition(0, -vector), Addition(1, -5 * vector)]
    grid = [(prompt, edit) for prompt in PROMPTS for edit in edits]
    ragged = [grid[row] for row in sorted(rng.permutation(len(grid))[:30])]
    monkeypatch.setattr(decoder.network.generation_config, "eos_token_id", list(range(0, 1500, 7)))

    def steer():
        return decoder.steer(*zip(*ragged, strict=True), Decoding(10, temperature))

    replies = steer()
    assert replies == padded(steer)
    assert len({reply.tokens for reply in replies}) > 2


def test_the_layers_below_an_edit_read_a_prompt_once(decoder):
    edits, prompt = [Addition(1, alpha * np.ones(32)) for alpha in range(5)], PROMPTS[3]
    length = len(decoder.chat.encode(prompt))

    def steer():
        decoder.steer([prompt] * 5, edits, Decoding(1))

    counts = [tokens_read(decoder, layer, steer) for layer in range(3)]
    assert counts == [length + 5, length + 5, 5 * length + 5]


def test_a_text_longer_than_a_sliding_window_is_not_packed(tiny):
    network = Decoder(tiny("gemma2")).network
    assert packing.can_pack(network, [[1] * 16])
    assert not packing.can_pack(network, [[1], [1] * 17])
    assert not packing.can_pack(network, [[1] * 10], reply_tokens=7)


def test_a_text_that_turns_to_nan_spares_the_others_in_its_pack(tiny):
    model = Decoder(tiny("llama"))
    model.network.model.embed_tokens.weight.data[model.tokens("#")] = torch.nan
    prompts = [Prompt("a#"), Prompt("ab")]
    assert [choice.status for choice in model.choose(prompts, ["x", "y"])] == ["not_finite", "ok"]
    assert [reply.is_null for reply in model.steer(prompts, [None] * 2, Decoding(2))] == [
        True,
        False,
    ]
