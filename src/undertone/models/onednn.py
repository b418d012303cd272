"""A faster matrix product for inference on a CPU.

torch sends float32 linear layers to MKL, which leaves half of an AMD processor's speed unused.
Its compiler sends them to oneDNN, and this makes the same call without the compiling.
"""

from functools import partial

import torch
from torch import nn


def use_onednn(network: nn.Module) -> None:
    """Reroute the float32 linear layers that lie on an x86 CPU. Outputs move by about 1e-6."""
    x86 = torch.backends.cpu.get_cpu_capability() in {"AVX2", "AVX512"}
    if not (x86 and torch.backends.mkldnn.is_available()):
        return
    for layer in network.modules():
        if type(layer) is nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.forward = partial(_linear, layer)  # type: ignore[method-assign]


def _linear(layer: nn.Linear, input: torch.Tensor) -> torch.Tensor:
    if torch.is_grad_enabled() or not input.numel():  # the kernel has no gradient
        return nn.Linear.forward(layer, input)
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
        input, layer.weight, layer.bias, "none", [], ""
    )
    return output
