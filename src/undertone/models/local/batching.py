"""Length-sorted batches, which waste little work on padding."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import torch
from torch.nn.utils.rnn import pad_sequence

from undertone.progress import progress

Tokens = Sequence[int]
Batch = dict[str, torch.Tensor]
Row = TypeVar("Row")
SHORT = 128  # tokens, up to which padding costs little


def batches(rows: Mapping[int, Row], size: int) -> Iterator[dict[int, Row]]:
    """Split rows in their order, `size` at a time."""
    remaining = iter(rows.items())
    while batch := dict(islice(remaining, size)):
        yield batch


def sorted_batches(
    lengths: Mapping[int, int], size: int, label: str, most_tokens: int | None = None
) -> Iterator[list[int]]:
    """Split rows into batches of similar length in tokens, under a progress bar.

    The longest go first, so that a lack of memory shows at once. A batch ends early at a row of
    under half its longest one's length, or one long text would have many short ones padded to it.
    With its padding, a batch of several rows has at most `most_tokens`.
    """
    order, start = sorted(lengths, key=lengths.__getitem__, reverse=True), 0
    with progress(None, label, "text", len(order)) as bar:
        while rows := order[start : start + size]:
            batch = [row for row in rows if 2 * max(lengths[row], SHORT) >= lengths[rows[0]]]
            batch = batch[: most_tokens and max(1, most_tokens // lengths[rows[0]])]
            yield batch
            start += len(batch)
            bar.update(len(batch))


def pad(rows: Sequence[Tokens], pad_id: int, left: bool, device: torch.device) -> Batch:
    """Pad token ids to one length. The mask goes by length, so `pad_id` may be a real token."""
    side = "left" if left else "right"
    ids = [torch.tensor(row, dtype=torch.long) for row in rows]
    ones = [torch.ones_like(row) for row in ids]
    return {
        "input_ids": pad_sequence(ids, True, pad_id, side).to(device),
        "attention_mask": pad_sequence(ones, True, 0, side).to(device),
    }


def pad_for(network: Any, rows: Sequence[Tokens]) -> Batch:
    """Pad token ids for a model: on the left if it is causal, so that all rows end together."""
    left = not network.config.is_encoder_decoder
    return pad(rows, network.generation_config.pad_token_id, left, network.device)


def ensure_pad_token(tokenizer: Any) -> None:
    """Give a tokenizer a pad token if it has none. Padding is masked, so any token serves."""
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)


def most_positions(network: Any) -> float:
    """Count the tokens that a model has positions for. RoBERTa numbers them from 2."""
    embeddings = getattr(network.base_model, "embeddings", None)
    unused = getattr(embeddings, "padding_idx", -1) + 1
    return float(getattr(network.config, "max_position_embeddings", math.inf) - unused)


def with_positions(batch: Batch) -> Batch:
    """Add `position_ids` to a left-padded batch, counted from each row's first real token."""
    return batch | {"position_ids": (batch["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)}
