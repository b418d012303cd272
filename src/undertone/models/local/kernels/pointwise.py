"""Norms and activations, by transformers' formulas in fewer passes over memory."""

from typing import Any

import torch


def gelu(layer: Any, input: torch.Tensor) -> torch.Tensor:
    """Return the tanh form of GELU of `input`, which `layer` would spell out in eight passes."""
    return torch.nn.functional.gelu(input, approximate="tanh")


def rms_norm(layer: Any, hidden_states: torch.Tensor) -> torch.Tensor:
    """Return `hidden_states` over their root mean square, times the weights of the norm `layer`."""
    squares = torch.linalg.vector_norm(hidden_states, dim=-1, keepdim=True).square_()
    scale = squares.div_(hidden_states.shape[-1]).add_(layer.variance_epsilon).rsqrt_()
    normed: torch.Tensor = (hidden_states * scale).mul_(layer.weight)
    return normed
