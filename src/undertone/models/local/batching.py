"""Length-sorted batches, which waste little work on padding."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

Tokens = Sequence[int]
Batch = dict[str, torch.Tensor]


def sorted_batches(ranks: Mapping[int, Any], size: int, label: str) -> Iterator[list[int]]:
    """Yield the keys in batches, from the highest rank: by length, memory then runs out at once."""
    order = sorted(ranks, key=ranks.__getitem__, reverse=True)
    with tqdm(total=len(order), desc=label, unit="text") as progress:
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            yield rows
            progress.update(len(rows))


def pad(rows: Sequence[Tokens], pad_id: int, left: bool, device: torch.device) -> Batch:
    """Token ids and their mask. The mask is by length, as `pad_id` may be a real token."""
    side = "left" if left else "right"
    ids = [torch.tensor(row, dtype=torch.long) for row in rows]
    ones = [torch.ones_like(row) for row in ids]
    return {
        "input_ids": pad_sequence(ids, True, pad_id, side).to(device),
        "attention_mask": pad_sequence(ones, True, 0, side).to(device),
    }


def pad_for(network: Any, rows: Sequence[Tokens]) -> Batch:
    """A causal model's padding goes on the left, so that every row ends at the last position."""
    left = not network.config.is_encoder_decoder
    return pad(rows, network.generation_config.pad_token_id, left, network.device)


def with_positions(batch: Batch) -> Batch:
    """Number a left-padded batch from each row's first real token, as `generate` does."""
    return batch | {"position_ids": (batch["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)}
