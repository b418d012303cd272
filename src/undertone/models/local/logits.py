"""Sample from a local model's logits, in a way that does not depend on the batch."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import LogitsProcessor


class TokenSampler(LogitsProcessor):
    """A logits processor that makes greedy decoding's argmax a sample, by adding Gumbel noise.

    Args:
        temperature: At 0 the logits are left as they are.
        seeds: One for each row, so that a row's draws do not depend on its batch.

    Attributes:
        finite: For each row and step, whether the logits were finite. The argmax of NaN logits
            would pick a token all the same.
    """

    def __init__(self, temperature: float, seeds: Sequence[int]) -> None:
        self.temperature = temperature
        self.streams = list(map(noise_stream, seeds))
        self.finite: list[list[bool]] = [[] for _ in seeds]

    def __call__(self, input_ids: Any, scores: torch.Tensor) -> Any:
        for so_far, finite in zip(self.finite, are_finite(scores), strict=True):
            so_far.append(finite)
        return with_noise(scores, self.temperature, self.streams)


def noise_stream(seed: int) -> torch.Generator:
    """Return the source of one reply's draws, which depend on `seed` alone."""
    return torch.Generator().manual_seed(seed)


def with_noise(
    logits: torch.Tensor, temperature: float, streams: Sequence[torch.Generator]
) -> torch.Tensor:
    """Return `logits` whose argmax is a sample at `temperature`, by each row's own of `streams`."""
    if not temperature:
        return logits
    waits = [torch.empty(logits.shape[1]).exponential_(generator=stream) for stream in streams]
    return logits / temperature - torch.stack(waits).log().to(logits.device)


def are_finite(logits: torch.Tensor) -> list[bool]:
    """Return for each row of `logits` whether it has a likeliest token, and no NaN."""
    return logits.amax(dim=-1).isfinite().tolist()


def likeliest(logits: torch.Tensor) -> list[int]:
    """Return the argmax of each row of `logits`. On a CPU numpy's is four times as fast."""
    tokens: list[int] = (logits.numpy() if logits.is_cpu else logits).argmax(-1).tolist()
    return tokens
