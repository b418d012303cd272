"""What stands between a local model's logits and the argmax of greedy decoding."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import LogitsProcessor


class TokenSampler(LogitsProcessor):
    """Above temperature 0 it makes the argmax a sample, by Gumbel noise.

    With a seed each, rows ignore their batch. It notes the steps at which a row's logits are NaN,
    where argmax would pick a token all the same.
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
