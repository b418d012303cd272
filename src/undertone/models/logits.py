"""What stands between a local model's logits and the argmax of greedy decoding."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import LogitsProcessor


class FiniteWatch(LogitsProcessor):
    """Notes the rows whose logits are NaN, where argmax would pick a token all the same."""

    def __init__(self) -> None:
        self.steps: list[torch.Tensor] = []

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        self.steps.append(scores.amax(dim=-1).isfinite())
        return scores


class RowSampler(LogitsProcessor):
    """Makes the argmax a sample, by Gumbel noise. With a seed each, rows ignore their batch."""

    def __init__(self, temperature: float, seeds: Sequence[int]) -> None:
        self.temperature = temperature
        self.streams = [torch.Generator().manual_seed(seed) for seed in seeds]

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> Any:
        waits = [torch.empty(scores.shape[1]).exponential_(generator=s) for s in self.streams]
        return scores / self.temperature - torch.stack(waits).log().to(scores.device)
