"""Faster kernels for inference on a CPU. Outputs move by about 1e-6.

torch sends float32 linear layers to MKL, which leaves much of an AMD processor's speed unused.
Its compiler sends them to oneDNN, and this makes the same calls without the compiling.
"""

from functools import partial

import torch
from torch import nn
from transformers.activations import NewGELUActivation

# Weights laid out for the kernel are read faster, and are a second copy.
MOST_PARAMETERS_TO_COPY = 500_000_000
TYPICAL_ROWS = 128


def use_fast_kernels(network: nn.Module) -> None:
    """Patch the linear and GELU layers of `network`, whose weights must no longer change."""
    x86 = torch.backends.cpu.get_cpu_capability() in {"AVX2", "AVX512"}
    onednn = x86 and torch.backends.mkldnn.is_available()
    small = sum(weight.numel() for weight in network.parameters()) <= MOST_PARAMETERS_TO_COPY
    for layer in network.modules():
        if type(layer) is NewGELUActivation:  # the same formula, in one pass instead of eight
            layer.forward = partial(nn.functional.gelu, approximate="tanh")  # type: ignore[method-assign]
        elif onednn and type(layer) is nn.Linear and _is_float32_on_cpu(layer.weight):
            weight = layer.weight.detach()
            if small:
                weight = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS)
            layer.forward = partial(_linear, layer, weight)  # type: ignore[method-assign]


def _is_float32_on_cpu(weight: torch.Tensor) -> bool:
    return weight.is_cpu and weight.dtype == torch.float32


def _linear(layer: nn.Linear, weight: torch.Tensor, input: torch.Tensor) -> torch.Tensor:
    if torch.is_grad_enabled() or not input.numel():  # the kernel has no gradient
        return nn.Linear.forward(layer, input)
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
        input, weight, layer.bias, "none", [], ""
    )
    return output
