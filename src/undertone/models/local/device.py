"""Where a model runs, and how many replies its GPU has room for."""

import logging
import os
from functools import cache
from typing import Any, NamedTuple

import torch

from undertone.errors import InputError
from undertone.models.config import kv_bytes_per_token

CPU = torch.device("cpu")
log = logging.getLogger(__name__)
USABLE_SHARE = 0.7  # of the free memory; the rest is for activations and fragmentation
LOGITS_BYTES = 16  # for each word of the vocabulary: a row's logits, and the sampler's copies


class DeviceCheck(NamedTuple):
    """The best device that works and, if a GPU is there and does not, why, with the remedy."""

    device: torch.device
    problem: str | None = None


def check_device(has_gpu: bool = False) -> DeviceCheck:
    """Find the first of CUDA, MPS and the CPU on which a small operation really runs.

    torch also counts GPUs that it cannot run on, and a torch without CUDA sees none, so `has_gpu`
    says that the caller knows of one. A process that is shown no GPU does not take MPS either.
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
    """Choose this process's device. An unusable GPU is a warning, or an error if it was given."""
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


def rows_that_fit(network: Any, most: int, prompt_tokens: int, new_tokens: int) -> int:
    """Size a batch for generation, from the model's config and the GPU's free memory.

    It is `most` if that fits, on the CPU, or if the config does not say. Otherwise it is a power of
    two, so that a small change in the free memory does not change the batches.
    """
    free, config = free_bytes(network), network.config.get_text_config()
    per_token = kv_bytes_per_token(config.to_dict(), network.dtype.itemsize)
    if free is None or per_token is None:
        return most
    # A prompt's keys and values are held twice while they are copied out of their pack.
    per_row = per_token * (2 * prompt_tokens + new_tokens) + LOGITS_BYTES * config.vocab_size
    fitting = max(1, int(USABLE_SHARE * free / per_row))
    return most if fitting >= most else 1 << fitting.bit_length() - 1


def free_bytes(network: Any) -> int | None:
    """Measure the memory that is left on a model's GPUs, or give None if it is on none."""
    devices = {weight.device for weight in network.parameters()}
    if gpus := [device for device in devices if device.type == "cuda"]:
        # The layers, and so the KV cache, are spread evenly: the fullest GPU decides.
        return len(gpus) * min(map(_free_on_cuda, gpus))
    if any(device.type == "mps" for device in devices):
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    return None


def _free_on_cuda(gpu: torch.device) -> int:
    """Count what torch holds for reuse as free, and keep to a limit that the user has set it."""
    free, total = torch.cuda.mem_get_info(gpu)
    allowed = int(total * torch.cuda.get_per_process_memory_fraction(gpu))
    return min(free + torch.cuda.memory_reserved(gpu), allowed) - torch.cuda.memory_allocated(gpu)
