"""Training a vector, against finite differences and a planted preference."""

import numpy as np
import pandas as pd
import pytest
import transformers

from undertone.errors import InputError
from undertone.models.interface import Prompt
from undertone.models.load import load_model
from undertone.models.local import teacher_forcing
from undertone.steering.direction import Direction, as_edit, from_offsets
from undertone.steering.fitting import fit_direction
from undertone.steering.training import Comparison, train

PROMPTS = [Prompt("Why"), Prompt("Why not"), Prompt("Hi"), Prompt("x" * 300)]
REPLIES, WEIGHTS = ["so it is", "so", "abc", "too long"], [1.0, -0.5, 2.0, 9.0]
LETTERS = pd.DataFrame([("a" * n, "b" * n) for n in range(2, 14)], columns=["high", "low"])


def likelihood(model, offsets):
    edit = as_edit(from_offsets(offsets), 1)
    found = model.log_probabilities(PROMPTS[:3], REPLIES[:3], edit)
    return sum(weight * each.sum() for weight, each in zip(WEIGHTS, found, strict=False))


def lead(model, direction, alpha):
    """The log-odds of a reply that no training text equals, over its opposite."""
    edit = as_edit(direction, alpha) if alpha else None
    high, low = model.log_probabilities([Prompt("Well?")] * 2, ["a" * 20, "b" * 20], edit)
    return high.sum() - low.sum()


@pytest.fixture
def offsets(rng):
    return {layer: rng.normal(0, 0.05, 32) for layer in (0, 2)}


def test_the_gradient_is_the_slope_of_the_weighted_likelihood(model, offsets, rng):
    gradient = model.gradient(PROMPTS, REPLIES, WEIGHTS, offsets, [50] * 4)
    step = rng.normal(0, 1e-3, gradient.shape)
    up, down = (
        likelihood(model, dict(zip(offsets, [*offsets.values()] + sign * step, strict=True)))
        for sign in (1, -1)
    )
    assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.02)
    assert all(weight.grad is None for weight in model.network.parameters())


def test_packing_and_small_batches_change_no_gradient(model, offsets, monkeypatch):
    packed = model.gradient(PROMPTS, REPLIES, WEIGHTS, offsets, [50] * 4)
    monkeypatch.setattr(teacher_forcing, "TOKENS_WITH_GRADIENT", 1)
    plain = load_model(model.spec.id, cache_dir=None, plain_transformers=True)
    expected = plain.gradient(PROMPTS, REPLIES, WEIGHTS, offsets, [50] * 4)
    np.testing.assert_allclose(packed, expected, rtol=1e-3, atol=1e-3)


def test_a_model_in_bfloat16_under_accelerates_hooks_has_the_same_gradient(
    model, offsets, tmp_path
):
    """Layers on disk get the hooks that layers on a second GPU do."""
    places = dict.fromkeys(["model.embed_tokens", "model.rotary_emb", "model.layers.0"], "cpu")
    places |= dict.fromkeys(["model.layers.1", "model.layers.2", "model.norm", "lm_head"], "disk")
    network = transformers.AutoModelForCausalLM.from_pretrained(
        model.spec.id, dtype="bfloat16", device_map=places, offload_folder=tmp_path
    )
    spread = load_model(network)
    spread.log_probabilities(PROMPTS, REPLIES)
    found, exact = (
        m.gradient(PROMPTS, REPLIES, WEIGHTS, offsets, [50] * 4) for m in (spread, model)
    )
    assert np.linalg.norm(found - exact) < 0.1 * np.linalg.norm(exact)


def test_a_trained_vector_prefers_the_high_texts_and_is_saved_whole(model, tmp_path):
    direction = fit_direction(model, LETTERS, "preference", layer=[1, 2])
    assert (direction.method, sorted(as_edit(direction, 1).by_layer)) == ("preference", [1, 2])
    assert lead(model, direction, -4) < lead(model, direction, 0) < lead(model, direction, 4)
    swapped = LETTERS.rename(columns={"high": "low", "low": "high"})
    assert lead(model, fit_direction(model, swapped, "preference"), 4) < lead(model, direction, 0)
    direction.save(path := tmp_path / "a.safetensors")
    assert (
        Direction.load(path)
        == direction
        == fit_direction(model, LETTERS, "preference", layer=[1, 2])
    )


def test_a_refit_differs_as_far_as_the_comparisons_do(model, rng):
    def spread(words):
        sides = [Comparison((Prompt("?"), word), (Prompt("?"), "bbb"), 8) for word in words]
        training = train(model, sides, [1], {})
        refits = [training.direction({}, rng).vector for _ in range(20)]
        return np.mean(refits @ training.direction({}).vector)

    assert spread(["aaa"] * 16) > spread([letter * 3 for letter in "acdefghijklmnopq"]) > 0


def test_several_layers_share_the_strength_of_a_fitted_vector(model, texts):
    both = as_edit(fit_direction(model, texts, layer=range(1, 3)), 2).by_layer
    for layer in (1, 2):
        alone = fit_direction(model, texts, layer=layer).offset(1)
        np.testing.assert_allclose(both[layer], alone, rtol=1e-4, atol=1e-6)


def test_length_alone_teaches_nothing_of_unpaired_texts(model):
    texts = pd.DataFrame({"text": ["abc" * n for n in range(1, 9)], "label": [0] * 4 + [1] * 4})
    with pytest.raises(InputError, match="learnt nothing"):
        fit_direction(model, texts, "preference")


def test_a_pair_is_read_past_its_common_start(model):
    late = LETTERS.map(lambda text: "x" * 60 + text)
    direction = fit_direction(model, late, "preference")
    assert lead(model, direction, 4) > lead(model, direction, 0)
