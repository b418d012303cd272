import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from transformers.activations import NewGELUActivation

from undertone.models.local.kernels import use_fast_kernels


@given(st.lists(st.integers(0, 9), max_size=3), st.integers(1, 70), st.booleans(), st.booleans())
def test_it_equals_the_plain_product(leading, width, bias, strided):
    torch.manual_seed(0)
    layer = nn.Linear(width, 33, bias)
    inputs = torch.randn(*leading, 2 * width)[..., :: 1 + strided][..., :width]
    with torch.inference_mode():
        plain = layer(inputs)
        use_fast_kernels(layer)
        torch.testing.assert_close(layer(inputs), plain)


def test_gradients_still_flow():
    use_fast_kernels(layer := nn.Linear(3, 1))
    layer(torch.ones(2, 3)).sum().backward()
    assert layer.weight.grad.tolist() == [[2, 2, 2]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float64])
def test_other_precisions_are_left_alone(dtype):
    use_fast_kernels(layer := nn.Linear(3, 1, dtype=dtype))
    assert "forward" not in vars(layer)


def test_the_fused_activation_equals_the_spelt_out_one():
    layer, inputs = NewGELUActivation(), torch.linspace(-8, 8, 999)
    plain = layer(inputs)
    use_fast_kernels(layer)
    assert "forward" in vars(layer)
    torch.testing.assert_close(layer(inputs), plain)
