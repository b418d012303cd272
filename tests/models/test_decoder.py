"""The batched decoder against transformers used plainly, one unpadded prompt at a time."""

from itertools import cycle

import numpy as np
import pytest
import torch
from support.tiny_models import quick_and_rest
from torch.distributions import Categorical, kl_divergence

from undertone.errors import InputError
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition, _ablate, _add, hooked, layer_changes
from undertone.status import Status

TEXTS = ["Hi", "I have not slept well for a week, and work is too much.", "Why?", "My dog is ill."]
PROMPTS = [Prompt(text, system="Be kind.") for text in TEXTS]
NEW_TOKENS = 6
# One is packed and has absolute positions, and one is padded and its blocks return tuples.
FAMILIES = quick_and_rest(["llama", "gemma2", "qwen2", "gpt2", "bloom"], quick={"gpt2", "bloom"})


@pytest.fixture(scope="module", params=FAMILIES)
def decoder(request, tiny):
    return Decoder(tiny(request.param), batch_size=3)


@torch.no_grad()
def plain_greedy(decoder, prompt, addition=None):
    """No batch, no cache and no `generate`."""

    def add(module, inputs, output):
        (output[0] if isinstance(output, tuple) else output).add_(torch.tensor(addition.vector))

    hook = addition and decoder.layers[addition.layer].register_forward_hook(add)
    ids, new = decoder.chat.encode(prompt), []
    for _ in range(NEW_TOKENS):
        token = int(decoder.network(torch.tensor([ids + new])).logits[0, -1].argmax())
        if token == decoder.tokenizer.eos_token_id:
            break
        new.append(token)
    if hook:
        hook.remove()
    return decoder.tokenizer.decode(new, skip_special_tokens=True).strip()


@torch.no_grad()
def test_batched_activations_equal_single_ones_and_precede_the_final_norm(decoder):
    base = decoder.network.base_model
    final_norm = base.norm if hasattr(base, "norm") else base.ln_f
    for prompt, reading in zip(PROMPTS, decoder.activations(PROMPTS), strict=True):
        ids = torch.tensor([decoder.chat.encode(prompt)])
        states = [s[0, -1] for s in decoder.network(ids, output_hidden_states=True).hidden_states]
        layers = torch.tensor(reading.layers)
        torch.testing.assert_close(layers[:-1], torch.stack(states[1:-1]), atol=1e-3, rtol=1e-3)
        torch.testing.assert_close(final_norm(layers[-1]), states[-1], atol=1e-3, rtol=1e-3)
        assert not torch.allclose(layers[-1], states[-1], atol=1e-2)


def test_batched_steering_equals_one_at_a_time(decoder, rng):
    vector = rng.normal(size=32).astype(np.float32)
    conditions = [None, Addition(0, 8 * vector), Addition(0, -8 * vector), Addition(2, 20 * vector)]
    grid = [(prompt, addition) for prompt in PROMPTS for addition in conditions]
    replies = decoder.steer(*zip(*grid, strict=True), Decoding(NEW_TOKENS))
    assert [reply.text for reply in replies] == [plain_greedy(decoder, *pair) for pair in grid]
    assert len({reply.text for reply in replies[:4]}) > 2


def test_zero_strength_gives_the_unsteered_text_and_no_hook_stays(decoder):
    decoding = Decoding(NEW_TOKENS)
    before = decoder.steer(PROMPTS, [None] * 4, decoding)
    assert decoder.steer(PROMPTS, [Addition(1, np.zeros(32))] * 4, decoding) == before
    assert decoder.steer(PROMPTS, [Addition(1, np.arange(32.0))] * 4, decoding) != before
    assert decoder.steer(PROMPTS, [None] * 4, decoding) == before


def test_a_row_that_turns_to_nan_is_null_and_spares_its_neighbour(decoder):
    broken = Addition(0, np.full(32, np.nan))
    bad, good = decoder.steer(PROMPTS[:2], [broken, None], Decoding(NEW_TOKENS))
    assert (bad.text, bad.status) == (None, Status.NOT_FINITE)
    assert good.text == plain_greedy(decoder, PROMPTS[1])


@torch.no_grad()
def test_a_replys_activations_are_the_mean_over_its_own_tokens(decoder):
    replies = ["Oh", "That is a lot to carry.", "Because.", "I am sorry."]
    readings = decoder.activations(PROMPTS, replies)
    for prompt, reply, reading in zip(PROMPTS, replies, readings, strict=True):
        ids = torch.tensor([decoder.chat.encode(prompt) + decoder.tokens(reply)])
        states = decoder.network(ids, output_hidden_states=True).hidden_states[1:-1]
        plain = torch.stack([state[0, -len(reply) :].mean(dim=0) for state in states])
        torch.testing.assert_close(torch.tensor(reading.layers[:-1]), plain, atol=1e-3, rtol=1e-3)


def test_after_ablation_the_projection_is_zero_or_the_layers_mean_at_every_position(decoder, rng):
    unit = rng.normal(size=32).astype(np.float32)
    unit /= np.linalg.norm(unit)
    base, seen = decoder.network.base_model, []
    # What each later block and the final norm are given is what every block has put out.
    readers = [*decoder.layers[1:], base.norm if hasattr(base, "norm") else base.ln_f]
    hooks = [r.register_forward_pre_hook(lambda _, given: seen.append(given[0])) for r in readers]
    projections = []
    means = np.arange(1.0, len(decoder.layers) + 1)
    for edit in (Ablation(unit), None, Ablation(unit, means)):
        decoder.steer(PROMPTS[:1], [edit], Decoding(NEW_TOKENS))
        assert len(seen) > len(decoder.layers)
        # Every pass goes through the readers in order.
        held = cycle(means * (edit is not None and edit.means is not None))
        projections.append(torch.cat([s @ torch.tensor(unit) - next(held) for s in seen], 1).abs())
        seen.clear()
    for hook in hooks:
        hook.remove()
    assert max(projections[0].max(), projections[2].max()) < 1e-4 < 0.1 < projections[1].mean()


def test_an_ablation_spares_the_positions_beyond_its_layers_limit():
    edits = [Ablation(np.eye(2)[0], np.array([9, 1]), np.array([0, 10])), Ablation(np.eye(2)[0])]
    _, (_, second_layer) = layer_changes(edits, 2)
    changed = second_layer(torch.tensor([[[30.0, 40.0], [3.0, 4.0]]] * 2))
    assert changed.tolist() == [[[30, 40], [1, 4]], [[0, 40], [0, 4]]]


def test_a_mean_ablation_has_a_key_of_its_own_and_needs_a_mean_for_each_layer(decoder):
    keys = [str(Ablation(np.eye(32)[0], to).describe()) for to in (None, np.ones(3), np.arange(3))]
    assert len(set(keys)) == 3
    with pytest.raises(InputError, match="must each be 3, one for a layer"):
        decoder.steer(PROMPTS[:1], [Ablation(np.eye(32)[0], np.ones(2))], Decoding(1))


@torch.no_grad()
@pytest.mark.parametrize("batch_size", [1, 3, 16])
def test_the_kl_divergence_equals_that_of_plain_passes(decoder, batch_size, rng, monkeypatch):
    monkeypatch.setattr(decoder, "batch_size", batch_size)
    replies, vector = ["Oh dear me", "", "No", "I am sorry."], rng.normal(size=32)
    edits = [Addition(2, 5 * vector), Ablation(np.eye(32)[3], np.ones(3)), Addition(0, 0 * vector)]

    def predictions(prompt, reply, edit):
        ids = torch.tensor([decoder.chat.encode(prompt) + (read := decoder.tokens(reply)[:3])])
        with hooked(decoder.layers, layer_changes([edit], 3)):
            return Categorical(logits=decoder.network(ids).logits[0, -len(read) - 1 :])

    def plain(edit):
        texts = zip(PROMPTS, replies, strict=True)
        return np.mean(
            [kl_divergence(*(predictions(*t, e) for e in (None, edit))).mean() for t in texts]
        )

    too_long = [Prompt("x" * 3000)] * (decoder.context < 3000)
    found = decoder.kl_divergence(PROMPTS + too_long, [*replies, "Yes"], edits, tokens=4)
    assert found == pytest.approx(list(map(plain, edits)), rel=1e-3, abs=1e-5)
    assert min(found[:2]) > 1e-3


def test_batched_ablation_equals_one_at_a_time(decoder):
    edits = [Ablation(np.eye(32)[0]), Addition(1, np.ones(32)), Ablation(np.eye(32)[5]), None]
    alone = [
        decoder.steer([p], [e], Decoding(NEW_TOKENS))[0]
        for p, e in zip(PROMPTS, edits, strict=True)
    ]
    assert decoder.steer(PROMPTS, edits, Decoding(NEW_TOKENS)) == alone


@pytest.mark.parametrize(
    ("change", "more"), [(_add, []), (_ablate, [torch.ones(2, 1, 5, 2).to, 4])]
)
def test_the_vector_follows_the_layer_to_its_device_and_dtype(change, more):
    hidden = torch.zeros(2, 3, 4, dtype=torch.bfloat16, device="meta")
    moved = change(torch.ones(2, 1, 4).to, *more, hidden)
    assert (moved.device.type, moved.dtype) == ("meta", torch.bfloat16)


def test_bfloat16_steers_and_is_recorded(tiny):
    decoder = Decoder(tiny("gemma2").model_copy(update={"dtype": "bfloat16"}), batch_size=4)
    replies = decoder.steer(PROMPTS, [Addition(1, np.ones(32))] * 4, Decoding(2))
    assert all(reply.text is not None for reply in replies)
    assert decoder.activations(PROMPTS)[0].layers.dtype == np.float32
    assert decoder.record().items() >= {"dtype": "bfloat16", "batch_size": 4}.items()


def test_gemma2_gets_eager_attention(tiny):
    assert Decoder(tiny("gemma2")).network.config._attn_implementation == "eager"


def test_a_prompt_past_the_context_is_null(tiny):
    long, short = Decoder(tiny("llama")).activations([Prompt("x" * 300), Prompt("x")])
    assert (long.layers, long.status, short.status) == (None, Status.TOO_LONG, Status.OK)


def test_unusable_models_are_refused_with_the_remedy(tiny):
    with pytest.raises(InputError, match="Name a causal one"):
        Decoder(tiny("t5"))
    with pytest.raises(InputError, match=r"Set models\.llama\.layers .* model\.layers"):
        Decoder(tiny("llama").model_copy(update={"layers": "blocks"}))
