"""A KV cache with a slot for each reply that is being written. Replies come and go at any step."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from transformers import Cache

from undertone.models.local.batching import Batch


class Slots(Cache):
    """The keys and values of a batch, allocated once and written in place.

    The rows in use are always the first. Each begins at position 0, and has a length of its own.
    Rows that were admitted together stay together, so that neighbours are of similar length.

    Args:
        rows: The most replies at a time.
        positions: The most tokens of a prompt and its reply.

    Attributes:
        lengths: How many positions each row in use holds.
    """

    def __init__(self, rows: int, positions: int) -> None:
        super().__init__(layers=[])
        self.lengths: list[int] = []
        self._room = rows, positions
        self._cohorts: list[int] = []
        self._rows = self._positions = torch.empty(0)  # where the current step writes
        # For each layer, its keys and its values as (rows, heads, positions, head width).
        self._buffers: dict[int, list[torch.Tensor]] = {}

    def admit(self, lengths: Sequence[int]) -> int:
        """Return the first of some new rows, one for each of `lengths`. `fill` must follow."""
        first = len(self.lengths)
        self.lengths += lengths
        self._cohorts += [max(self._cohorts, default=0) + 1] * len(lengths)
        return first

    def fill(self, depth: int, rows: list[int], keys: torch.Tensor, values: torch.Tensor) -> None:
        """Begin some rows anew, with the states of their prompts.

        Args:
            depth: The layer.
            rows: The rows.
            keys: Their keys, as (rows, heads, positions, head width), padded on the right.
            values: Their values, likewise.
        """
        if depth not in self._buffers:
            most_rows, positions = self._room
            shapes = [(most_rows, s.shape[1], positions, s.shape[3]) for s in (keys, values)]
            self._buffers[depth] = [keys.new_empty(shape) for shape in shapes]
        for buffer, states in zip(self._buffers[depth], (keys, values), strict=True):
            buffer[rows, :, : states.shape[2]] = states
            buffer[rows, :, states.shape[2] :] = 0  # a mask does not hide a NaN that was left here

    def release(self, finished: Collection[int]) -> list[int]:
        """Return which row each remaining one was, after freeing the rows `finished`."""
        staying = [row for row in range(len(self.lengths)) if row not in finished]
        cohorts = [self._cohorts[row] for row in staying]
        # Only the rows that are now outside their cohort's stretch are copied.
        settled = {r for r in staying if r < len(staying) and self._cohorts[r] == cohorts[r]}
        holes = [row for row in range(len(staying)) if row not in settled]
        movers = [row for row in staying if row not in settled]
        if holes:
            to, source = torch.tensor([holes, movers]).to(self._positions.device)
            for buffer in (buffer for pair in self._buffers.values() for buffer in pair):
                buffer[to.to(buffer.device)] = buffer[source.to(buffer.device)]
        moved = dict(zip(holes, movers, strict=True))
        before = [moved.get(row, row) for row in range(len(staying))]
        self.lengths, self._cohorts = [self.lengths[row] for row in before], cohorts
        return before

    def advance(self, network: Any) -> Batch:
        """Return the mask and position ids for the next step of `network`. Each row grows by it."""
        self._positions = torch.tensor(self.lengths, device=network.device)
        self._rows = torch.arange(len(self.lengths), device=network.device)
        self.lengths = [length + 1 for length in self.lengths]
        ahead = torch.arange(max(self.lengths), device=network.device) > self._positions[:, None]
        mask = ahead.to(network.dtype) * torch.finfo(network.dtype).min
        return {"attention_mask": mask[:, None, None], "position_ids": self._positions[:, None]}

    def update(
        self, key_states: Any, value_states: Any, layer_idx: int, *args: Any, **kwargs: Any
    ) -> Any:
        """Write a step's keys and values, as transformers asks a cache to.

        Args:
            key_states: The new keys, one for each row.
            value_states: The new values.
            layer_idx: The layer.
            *args: What else transformers passes, which is not needed.
            **kwargs: The same.

        Returns:
            All keys and all values up to the longest row's length, as views.
        """
        rows, positions = self._rows.to(key_states.device), self._positions.to(key_states.device)
        for buffer, new in zip(self._buffers[layer_idx], (key_states, value_states), strict=True):
            buffer[rows, :, positions] = new[:, :, 0]
        return tuple(b[: len(rows), :, : max(self.lengths)] for b in self._buffers[layer_idx])
