"""Where a model runs."""

import os

import torch
from accelerate import PartialState

from undertone.cards import VISIBLE


def best_device() -> torch.device:
    """CUDA, else MPS, else the CPU. A job that is shown no card does not take MPS either."""
    _settle_cpu_kernels()
    return torch.device(PartialState(cpu=os.environ.get(VISIBLE) == "").device)


def _settle_cpu_kernels() -> None:
    """MKL picks each function's kernel at its first call. If threads race to make that call, one
    can get a kernel that is off by 1e-4 (pytorch/pytorch#188792). One element takes one thread.
    """
    for function in (torch.cos, torch.sin, torch.exp, torch.log, torch.tanh, torch.erf, torch.sqrt):
        function(torch.ones(1, dtype=torch.float32))
        function(torch.ones(1, dtype=torch.float64))
