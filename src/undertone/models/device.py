"""Where a model runs."""

import torch
from accelerate import PartialState


def best_device() -> torch.device:
    """CUDA, else MPS, else the CPU."""
    return torch.device(PartialState().device)
