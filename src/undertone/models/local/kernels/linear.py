"""Float32 linear layers through oneDNN.

torch sends them to MKL, which leaves much of an AMD processor's speed unused. Its compiler sends
them to oneDNN, and this makes the same calls without the compiling. The operators are private, so
they are tried before they are used.
"""

import logging
from functools import cache, partial

import torch
from torch import nn

# Weights laid out for the kernel are read faster, and are a second copy.
MOST_PARAMETERS_TO_COPY = 500_000_000
TYPICAL_ROWS = 128
log = logging.getLogger(__name__)


def use_onednn(network: nn.Module) -> None:
    """Patch the float32 linear layers of `network`, if oneDNN works, and log which kernel runs."""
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
