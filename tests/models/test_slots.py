"""Replies that end free their place in the batch for new ones."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from undertone import load_model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.decoding import Ending, Request, decode
from undertone.models.local.edits import Ablation, Addition
from undertone.models.local.slots import Slots

NETWORK = SimpleNamespace(device=torch.device("cpu"), dtype=torch.float32)
ROUND = st.tuples(st.lists(st.integers(0, 4), max_size=5), st.sets(st.integers(0, 7)))


@given(st.lists(ROUND, max_size=8))
def test_each_row_keeps_its_own_states_and_its_place_among_those_admitted_with_it(rounds):
    slots, rows, numbers = Slots(8, 13), [], iter(range(1, 10_000))
    for cohort, (lengths, finished) in enumerate(rounds):
        lengths = lengths[: 8 - len(rows)]
        for row, length in enumerate(lengths, start=slots.admit(lengths)):
            rows.append((cohort, [next(numbers) for _ in range(length)]))
            states = torch.tensor(rows[-1][1], dtype=torch.float32).view(1, 1, length, 1)
            slots.fill(0, [row], states, -states)
        if rows:
            for _, held in rows:
                held.append(next(numbers))
            inputs, new = slots.advance(NETWORK), torch.tensor([float(h[-1]) for _, h in rows])
            keys, values = slots.update(new.view(-1, 1, 1, 1), -new.view(-1, 1, 1, 1), 0)
            seen = zip(keys[:, 0, :, 0], inputs["attention_mask"][:, 0, 0] == 0, strict=True)
            assert [row[visible].tolist() for row, visible in seen] == [held for _, held in rows]
            assert inputs["position_ids"][:, 0].tolist() == [len(held) - 1 for _, held in rows]
            assert torch.equal(values, -keys)
        before = slots.release(finished)
        assert sorted(before) == [row for row in range(len(rows)) if row not in finished]
        rows = [rows[row] for row in before]
        assert [cohort for cohort, _ in rows] == sorted(cohort for cohort, _ in rows)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
@pytest.mark.parametrize("temperature", [0, 1.5])
def test_the_batch_stays_full_and_each_reply_is_what_transformers_writes(
    tiny, rng, family, temperature
):
    model, ending = Decoder(tiny(family)), Ending(20, set(range(2, 259, 7)))
    edits = [None, Addition(1, rng.normal(size=32)), Ablation(np.eye(32)[3])]
    requests = {
        row: Request(rng.integers(3, 250, 1 + row % 9).tolist(), edits[row % 3], seed=row)
        for row in range(60)
    }

    def written(plain):
        sizes = []
        count = lambda _, given: sizes.append(len(given[0]))  # noqa: E731
        with model.weights.inference(), model.network.lm_head.register_forward_pre_hook(count):
            parts = decode(model.network, model.layers, requests, 8, temperature, ending, plain)
            return {row: tokens for part in parts for row, tokens in part.items()}, sizes

    (replies, sizes), (expected, fixed_sizes) = written(False), written(True)
    assert replies == expected
    assert sum(sizes) == sum(map(len, replies.values())) < 0.6 * sum(fixed_sizes)
    assert max(sizes) == 8
    assert min(sizes[: -ending.cap]) >= 7


def test_a_reply_that_turned_to_nan_leaves_nothing_for_the_next_in_its_slot(tiny):
    model = Decoder(tiny("llama"))
    model.network.model.embed_tokens.weight.data[9] = torch.nan
    requests = {0: Request([5, 9, 6, 7, 8]), 1: Request([5, 6]), 2: Request([3] * 8)}
    with model.weights.inference():
        parts = list(decode(model.network, [], requests, 1, 0, Ending(3, ())))
    assert [part[row] is None for row, part in enumerate(parts)] == [True, False, False]


def test_replies_are_stored_as_they_end(tiny, tmp_path):
    model = load_model(tiny("llama").id, cache_dir=tmp_path, batch_size=2, max_null_share=1)
    steps = []
    prompts = [Prompt(letter) for letter in "abcdef"]

    def interrupt(*_):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt

    with model.network.lm_head.register_forward_hook(interrupt):
        with pytest.raises(KeyboardInterrupt):
            model.generate(prompts, Decoding(2))
        model.generate(prompts, Decoding(2))
    assert len(steps) == 5 + 2
