"""Where a model runs."""

import logging
import os
from functools import cache
from typing import NamedTuple

import torch

from undertone.errors import InputError

CPU = torch.device("cpu")
log = logging.getLogger(__name__)


class DeviceCheck(NamedTuple):
    """What `check_device` has found.

    Attributes:
        device: The best device on which an operation has really run.
        problem: Why a GPU that is there cannot be used, with the remedy. Otherwise None.
    """

    device: torch.device
    problem: str | None = None


def check_device(has_gpu: bool = False) -> DeviceCheck:
    """Find the device that works, by running a small operation on it.

    torch counts GPUs without starting CUDA, and so also counts those that it cannot run on.

    Args:
        has_gpu: Whether the caller knows of an NVIDIA GPU. A torch without CUDA sees none itself.

    Returns:
        CUDA, else another accelerator such as MPS, else the CPU. A process that is shown no GPU
        does not take MPS either.
    """
    if os.environ.get("CUDA_VISIBLE_DEVICES") in {"", "-1"}:
        return DeviceCheck(CPU)
    count = torch.cuda.device_count()
    if count or has_gpu or _was_given_gpu():
        device = torch.device("cuda")
        candidates = [torch.device("cuda", index) for index in range(max(count, 1))]
    else:
        device = torch.accelerator.current_accelerator(check_available=True) or CPU
        candidates = [device]
    try:
        for candidate in candidates:
            _multiply_on(candidate)
    except (RuntimeError, AssertionError) as error:  # the latter from a torch without CUDA
        return DeviceCheck(CPU, _explain(device, error))
    return DeviceCheck(device)


@cache
def best_device() -> torch.device:
    """Choose the device for this process's models.

    Returns:
        The device of `check_device`. If that passes over a GPU, a warning says why.

    Raises:
        InputError: If the process was given a GPU, and cannot use it.
    """
    _settle_cpu_kernels()
    device, problem = check_device()
    if problem and _was_given_gpu():
        raise InputError(problem)
    if problem:
        log.warning("Models run on the CPU. %s", problem)
    return device


def _was_given_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES", "") not in {"", "-1"}


def _multiply_on(device: torch.device) -> None:
    ones = torch.ones(2, 2, device=device)
    (ones @ ones).sum().item()  # a kernel's error shows only when its result is read


def _explain(device: torch.device, error: Exception) -> str:
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    if device.type != "cuda":
        remedy = "Update the system"
    elif "out of memory" in reason or "busy" in reason:
        remedy = "Free the GPU, which another process holds"
    else:
        remedy = (
            "Install a build of this torch that suits the driver and the card (see "
            "https://pytorch.org/get-started/locally/). A driver older than 580, or a card as old "
            "as the V100, needs the cu126 wheel"
        )
    return (
        f"torch {torch.__version__} cannot use the GPU ({reason}). {remedy}. To run on the CPU "
        "instead, set gpu_memory=null, or in Python set CUDA_VISIBLE_DEVICES to nothing."
    )


def _settle_cpu_kernels() -> None:
    """Make the first call of each of MKL's functions from one thread, by giving it one element.

    MKL picks a function's kernel at its first call. If threads race to make that call, one can get
    a kernel that is off by 1e-4 (pytorch/pytorch#188792).
    """
    for function in (torch.cos, torch.sin, torch.exp, torch.log, torch.tanh, torch.erf, torch.sqrt):
        function(torch.ones(1, dtype=torch.float32))
        function(torch.ones(1, dtype=torch.float64))
