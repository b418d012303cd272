"""A vector takes effect in the user's model, or is an error."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from transformers import AutoModelForCausalLM

from undertone.errors import InputError
from undertone.models.load import load_model
from undertone.steering.direction import Direction
from undertone.steering.fitting import fit_direction
from undertone.steering.interventions import steer

DIRECTION = Direction(np.arange(32) - 16, 2, 5.0)
TOKENS = torch.tensor([[5, 6, 7]])


@pytest.fixture
def network(tiny):
    return AutoModelForCausalLM.from_pretrained(tiny("llama").id).requires_grad_(False)


class Wrapper(nn.Module):
    """As an adapter's wrapper does, it passes `generate` on to the model inside."""

    def __init__(self, inner):
        super().__init__()
        self.inner, self.config, self.generate = inner, inner.config, inner.generate


def test_a_compiled_model_is_steered_inside_the_block_and_not_after_it(network):
    compiled = torch.compile(network, backend="eager")
    plain = compiled(TOKENS, use_cache=False).logits
    with DIRECTION.applied(network):
        expected = network(TOKENS, use_cache=False).logits
    assert not torch.allclose(expected, plain)
    for given in (compiled, network):
        with DIRECTION.applied(given):
            torch.testing.assert_close(compiled(TOKENS, use_cache=False).logits, expected)
        torch.testing.assert_close(compiled(TOKENS, use_cache=False).logits, plain)


@pytest.mark.parametrize("wrap", [lambda inner: inner, Wrapper])
def test_a_layer_that_never_runs_is_an_error(network, wrap):
    network.spare = nn.ModuleList(nn.Identity() for _ in range(3))
    given, inside = wrap(network), "inner." * (wrap is Wrapper)
    with (
        pytest.raises(InputError, match="without calling its layer 2"),
        DIRECTION.applied(given, layers=f"{inside}spare"),
    ):
        given.generate(TOKENS, max_new_tokens=1)
    plain = given.generate(TOKENS, max_new_tokens=4)
    with DIRECTION.applied(given, layers=f"{inside}model.layers"):
        assert not torch.equal(given.generate(TOKENS, max_new_tokens=4), plain)


def test_fitting_and_steering_refuse_a_model_that_skips_a_layer(tiny, pairs):
    model = load_model(tiny("llama").id, cache_dir=None)
    model.layers = [*model.layers[:2], nn.Identity()]
    with pytest.raises(InputError, match="without calling its layer 2"):
        fit_direction(model, pairs)
    with pytest.raises(InputError, match="without calling its layer 2"):
        steer(model, "Hello", DIRECTION, max_new_tokens=2)


@pytest.mark.parametrize(
    ("dtype", "alpha", "said"),
    [(torch.bfloat16, 1e-9, "lost to rounding"), (torch.float16, 1e6, "overflows")],
)
def test_an_offset_that_the_precision_cannot_hold_is_an_error(network, dtype, alpha, said):
    with pytest.raises(InputError, match=said), DIRECTION.applied(network.to(dtype), alpha):
        network(TOKENS)
    with DIRECTION.applied(network, 4):
        assert network(TOKENS).logits.isfinite().all()


def test_only_a_strength_of_zero_that_was_asked_for_may_change_nothing(model, network):
    with pytest.raises(InputError, match="lost to rounding"):
        steer(model, "Hello", replace(DIRECTION, sigma=1e-60), max_new_tokens=2)
    with (
        pytest.raises(InputError, match="own strength is 0"),
        replace(DIRECTION, alpha=0).applied(network),
    ):
        pass
    plain = network(TOKENS).logits
    with DIRECTION.applied(network, 0):
        assert torch.equal(network(TOKENS).logits, plain)


def test_a_block_in_which_another_model_ran_says_so(model, network, caplog):
    with DIRECTION.applied(network):
        network(TOKENS)
    assert not caplog.text
    with DIRECTION.applied(network):
        model.network(TOKENS)
    assert "Nothing was steered" in caplog.text
