"""Faster ways to compute a model's layers on a CPU. In float32, outputs move by about 1e-6."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn

from undertone.models.local.kernels import linear, llama, pointwise, t5

# By the name of a layer's class, so that no family's module has to be imported.
FORWARDS: dict[str, Callable[..., Any]] = {
    "NewGELUActivation": pointwise.gelu,
    "T5LayerNorm": pointwise.rms_norm,
    "T5Attention": t5.attention,
}
for family in ("Llama", "Mistral", "Qwen2"):  # their blocks are the same
    FORWARDS[f"{family}RMSNorm"] = pointwise.rms_norm
    FORWARDS[f"{family}MLP"] = llama.feed_forward
    FORWARDS[f"{family}Attention"] = llama.attention


def use_fast_kernels(network: nn.Module) -> None:
    """Patch the layers of `network` that are on the CPU. Its weights must no longer change."""
    if not all(weight.is_cpu for weight in network.parameters()):
        return
    if next(network.parameters(), torch.empty(0)).dtype != torch.float32:
        return
    linear.use_onednn(network)
    for layer in network.modules():
        kind = type(layer)
        if kind.__module__.startswith("transformers.") and kind.__name__ in FORWARDS:
            layer.forward = partial(_forward, FORWARDS[kind.__name__], layer)


def _forward(fast: Callable[..., Any], layer: nn.Module, *args: Any, **kwargs: Any) -> Any:
    # The kernels work in place, which would spoil a gradient.
    forward = type(layer).forward if torch.is_grad_enabled() else fast
    return forward(layer, *args, **kwargs)
