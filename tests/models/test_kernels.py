import copy
import logging

import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st
from support.tiny_models import config
from torch import nn
from transformers.activations import NewGELUActivation

from undertone.models.local import kernels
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
    with torch.inference_mode():
        torch.testing.assert_close(layer(inputs), plain)


def broken_operator(*args):
    raise RuntimeError("Expected at most 2 arguments")


@pytest.mark.skipif(kernels.onednn_obstacle() is not None, reason="oneDNN is not used here")
@pytest.mark.parametrize(
    ("operator", "logged"),
    [
        (None, "run on oneDNN"),
        (broken_operator, "failed a test (Expected at most 2 arguments)"),
        (lambda rows, weight, bias, *rest: rows[..., :24] + bias, "failed a test (Tensor-likes"),
    ],
)
def test_a_private_operator_is_tried_first_and_the_log_says_what_runs(
    monkeypatch, caplog, operator, logged
):
    if operator:
        monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", operator)
    monkeypatch.setattr(kernels, "onednn_obstacle", kernels.onednn_obstacle.__wrapped__)
    layer, state = nn.Linear(3, 2), torch.get_rng_state()
    with caplog.at_level(logging.INFO):
        use_fast_kernels(layer)
    assert logged in caplog.text
    assert ("forward" in vars(layer)) == (operator is None)
    assert torch.equal(torch.get_rng_state(), state)


def plain_and_tuned(auto, settings):
    torch.manual_seed(0)
    plain = auto.from_config(settings).eval()
    for weight in plain.parameters():  # norms and biases begin as ones and zeros
        weight.data += 0.1 * torch.randn_like(weight)
    use_fast_kernels(tuned := copy.deepcopy(plain))
    return plain, tuned


TOKENS = torch.arange(3, 24).view(3, 7)
MASK = torch.ones(3, 7, dtype=torch.long).tril(4)


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_t5_makes_no_keys_for_a_first_step_and_equals_transformers_own(attention):
    settings = config("t5")
    settings._attn_implementation = attention
    plain, tuned = plain_and_tuned(tf.AutoModelForSeq2SeqLM, settings)
    calls = []
    tuned.decoder.block[0].layer[1].EncDecAttention.k.register_forward_hook(
        lambda *_: calls.append(1)
    )
    with torch.inference_mode():
        scored = [m(TOKENS, MASK, decoder_input_ids=TOKENS[:, :3]).logits for m in (tuned, plain)]
        assert not calls
        options = {"max_new_tokens": 4, "output_logits": True, "return_dict_in_generate": True}
        written = [m.generate(TOKENS, attention_mask=MASK, **options) for m in (tuned, plain)]
    assert len(calls) == 1
    torch.testing.assert_close(*scored, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*(reply.logits for reply in written), atol=1e-4, rtol=1e-4)
