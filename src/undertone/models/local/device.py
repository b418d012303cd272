"""Where a model runs."""

import logging
import os
from functools import cache

import torch
from accelerate import PartialState

log = logging.getLogger(__name__)


@cache
def best_device() -> torch.device:
    """Return CUDA, else MPS, else the CPU. A job that is shown no GPU does not take MPS either."""
    _settle_cpu_kernels()
    shown = os.environ.get("CUDA_VISIBLE_DEVICES")
    device = torch.device(PartialState(cpu=shown == "").device)
    if shown and device.type != "cuda":
        log.warning(
            "This job was given a GPU that torch %s cannot use, and runs on the CPU. Install a "
            "torch that matches the driver's CUDA, or give gpu_memory=null.",
            torch.__version__,
        )
    return device


def _settle_cpu_kernels() -> None:
    """Make the first call of each of MKL's functions from one thread, by giving it one element.

    MKL picks a function's kernel at its first call. If threads race to make that call, one can get
    a kernel that is off by 1e-4 (pytorch/pytorch#188792).
    """
    for function in (torch.cos, torch.sin, torch.exp, torch.log, torch.tanh, torch.erf, torch.sqrt):
        function(torch.ones(1, dtype=torch.float32))
        function(torch.ones(1, dtype=torch.float64))
