"""How many replies a GPU has room to generate at once."""

from typing import Any

import torch

from undertone.models.config import kv_bytes_per_token

USABLE_SHARE = 0.7  # of the free memory; the rest is for activations and fragmentation
LOGITS_BYTES = 16  # for each word of the vocabulary: a row's logits, and the sampler's copies


def rows_that_fit(network: Any, most: int, prompt_tokens: int, new_tokens: int) -> int:
    """Size a batch for generation, from the model's config and the GPU's free memory.

    Args:
        network: The transformers model.
        most: The batch size that was asked for.
        prompt_tokens: The length of the longest prompt.
        new_tokens: The cap on a reply's length.

    Returns:
        `most` if that fits, if the model is on the CPU, or if its config does not say. Otherwise a
        power of two, so that a small change in the free memory does not change the batches.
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
    """Return the memory that is left on the GPUs of `network`, or None if it is on none."""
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
