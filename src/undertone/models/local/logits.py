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
        self.streams = [torch.Generator().manual_seed(seed) for seed in seeds]
        self.finite: list[list[bool]] = [[] for _ in seeds]
        self.rows = list(range(len(seeds)))  # those that are still in the batch

    def __call__(self, input_ids: Any, scores: torch.Tensor) -> Any:
        for row, finite in zip(self.rows, scores.amax(dim=-1).isfinite().tolist(), strict=True):
            self.finite[row].append(finite)
        if not self.temperature:
            return scores
        streams = [self.streams[row] for row in self.rows]
        waits = [torch.empty(scores.shape[1]).exponential_(generator=s) for s in streams]
        return scores / self.temperature - torch.stack(waits).log().to(scores.device)
