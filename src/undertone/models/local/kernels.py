"""Faster ways to compute linear layers and T5's layers on a CPU.

In float32, outputs move by about 1e-6. benchmarks/kernels.py measures what each gains.
"""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch import nn

# Weights laid out for oneDNN are read faster, and are a second copy.
MOST_PARAMETERS_TO_COPY = 500_000_000
TYPICAL_ROWS = 128
log = logging.getLogger(__name__)


def use_fast_kernels(network: nn.Module) -> None:
    """Patch the layers of a model that is on the CPU. Its weights must no longer change."""
    if not all(weight.is_cpu for weight in network.parameters()):
        return
    if next(network.parameters(), torch.empty(0)).dtype != torch.float32:
        return
    _use_onednn(network)
    for layer in network.modules():
        kind = type(layer)
        if kind.__module__.startswith("transformers.") and kind.__name__ in FORWARDS:
            layer.forward = partial(_forward, FORWARDS[kind.__name__], layer)


def _forward(fast: Callable[..., Any], layer: nn.Module, *args: Any, **kwargs: Any) -> Any:
    # The kernels work in place, which would spoil a gradient.
    forward = type(layer).forward if torch.is_grad_enabled() else fast
    return forward(layer, *args, **kwargs)


def _use_onednn(network: nn.Module) -> None:
    """Send the float32 linear layers to oneDNN, if that works, and log which kernel runs.

    torch sends them to MKL, which leaves much of an AMD processor's speed unused. Its compiler
    sends them to oneDNN, and this makes the same calls without the compiling. The operators are
    private, so they are tried before they are used.
    """
    if obstacle := onednn_obstacle():
        log.info("Float32 linear layers run on torch's default kernels, because %s.", obstacle)
        return
    log.info("Float32 linear layers run on oneDNN.")
    small = sum(weight.numel() for weight in network.parameters()) <= MOST_PARAMETERS_TO_COPY
    for layer in network.modules():
        if type(layer) is nn.Linear and layer.weight.dtype == torch.float32:
            layer.forward = partial(_linear, layer, _weight(layer, small))  # type: ignore[method-assign]


@cache
def onednn_obstacle() -> str | None:
    """Return why oneDNN's operators cannot be used, or None if they give the right products."""
    if torch.backends.cpu.get_cpu_capability() not in {"AVX2", "AVX512"}:
        return "this is no x86 processor with AVX2"
    if not torch.backends.mkldnn.is_available():
        return "this torch was built without oneDNN"
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        layer, rows = nn.Linear(40, 24, dtype=torch.float32), torch.randn(2, 3, 40).float()
        try:
            for laid_out in (True, False):
                found = _linear(layer, _weight(layer, laid_out), rows)
                torch.testing.assert_close(found, layer(rows))
        except (AssertionError, AttributeError, RuntimeError, TypeError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            return f"the oneDNN operators of torch {torch.__version__} failed a test ({reason})"
    return None


def _weight(layer: nn.Linear, laid_out: bool) -> torch.Tensor:
    weight = layer.weight.detach()
    return torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS) if laid_out else weight


def _linear(layer: nn.Linear, weight: torch.Tensor, input: torch.Tensor) -> torch.Tensor:
    if torch.is_grad_enabled() or not input.numel():  # the kernel has no gradient
        return nn.Linear.forward(layer, input)
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
        input, weight, layer.bias, "none", [], ""
    )
    return output


def _gelu(layer: Any, input: torch.Tensor) -> torch.Tensor:
    """Compute the tanh form of GELU, which transformers spells out in eight passes over memory."""
    return torch.nn.functional.gelu(input, approximate="tanh")


def _rms_norm(layer: Any, hidden_states: torch.Tensor) -> torch.Tensor:
    """Normalise by transformers' formula, in fewer passes over memory."""
    squares = torch.linalg.vector_norm(hidden_states, dim=-1, keepdim=True).square_()
    scale = squares.div_(hidden_states.shape[-1]).add_(layer.variance_epsilon).rsqrt_()
    normed: torch.Tensor = (hidden_states * scale).mul_(layer.weight)
    return normed


def _t5_attention(
    layer: Any,
    hidden_states: torch.Tensor,
    mask: torch.Tensor | None = None,
    key_value_states: torch.Tensor | None = None,
    position_bias: torch.Tensor | None = None,
    cache: Any = None,
    **kwargs: Any,
) -> Any:
    """Cross-attend without making a key and a value for each token of the prompt.

    Scoring an option decodes a token or two, and then those keys and values are a seventh of the
    whole model's work. As q·(Wx) equals (qW)·x, the few queries are projected instead, and attend
    to the encoder's states themselves. The arguments and results are those of a `T5Attention`.
    """
    rows, positions, _ = hidden_states.shape
    # From the second step of a reply on, keys and values that are made once pay for themselves.
    generating = cache is not None and cache.get_seq_length(layer.layer_idx) > positions
    if key_value_states is None or generating:
        plain = type(layer).forward
        return plain(layer, hidden_states, mask, key_value_states, position_bias, cache, **kwargs)
    heads, width = layer.n_heads, key_value_states.shape[-1]
    to_keys, to_values = (part.weight.view(heads, -1, width) for part in (layer.k, layer.v))
    queries = layer.q(hidden_states).view(rows * positions, heads, -1).transpose(0, 1) @ to_keys
    queries = queries.transpose(0, 1).reshape(rows, positions * heads, width)
    scores = (queries @ key_value_states.mT).view(rows, positions, heads, -1)
    if mask is not None:
        mask = mask.transpose(1, 2)
        scores = scores.where(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
    seen = scores.softmax(dim=-1).flatten(1, 2) @ key_value_states
    values = seen.view(rows * positions, heads, width).transpose(0, 1) @ to_values.mT
    return layer.o(values.transpose(0, 1).reshape(rows, positions, -1)), position_bias, None


# By the name of a layer's class, so that T5's module does not have to be imported.
FORWARDS: dict[str, Callable[..., Any]] = {
    "NewGELUActivation": _gelu,
    "T5LayerNorm": _rms_norm,
    "T5Attention": _t5_attention,
}
