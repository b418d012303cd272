"""A KV cache with a slot for each reply that is being written, and how prompts get into it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicCache

from undertone.models.local.batching import Batch, Tokens, pad
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked
from undertone.models.local.packing import packs


class Slots(Cache):
    """The keys and values of a batch, allocated once and written in place.

    Replies come and go at any step. The rows in use are always the first, each begins at position
    0, and `lengths` says how many positions each holds. Rows that were admitted together stay
    together, so that neighbours are of similar length.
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
        """Add a row of each length, and return the first one's index. `fill` must follow."""
        first = len(self.lengths)
        self.lengths += lengths
        self._cohorts += [max(self._cohorts, default=0) + 1] * len(lengths)
        return first

    def fill(self, depth: int, rows: list[int], keys: torch.Tensor, values: torch.Tensor) -> None:
        """Begin rows of one layer with their prompts' states, which are padded on the right."""
        if depth not in self._buffers:
            most_rows, positions = self._room
            shapes = [(most_rows, s.shape[1], positions, s.shape[3]) for s in (keys, values)]
            self._buffers[depth] = [keys.new_empty(shape) for shape in shapes]
        for buffer, states in zip(self._buffers[depth], (keys, values), strict=True):
            buffer[rows, :, : states.shape[2]] = states
            buffer[rows, :, states.shape[2] :] = 0  # a mask does not hide a NaN that was left here

    def release(self, finished: Collection[int]) -> list[int]:
        """Free the finished rows, and return which row each remaining one was."""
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
        """Grow each row by one position, and build the mask and position ids of that step."""
        self._positions = torch.tensor(self.lengths, device=network.device)
        self._rows = torch.arange(len(self.lengths), device=network.device)
        self.lengths = [length + 1 for length in self.lengths]
        ahead = torch.arange(max(self.lengths), device=network.device) > self._positions[:, None]
        mask = ahead.to(network.dtype) * torch.finfo(network.dtype).min
        return {"attention_mask": mask[:, None, None], "position_ids": self._positions[:, None]}

    def update(
        self, key_states: Any, value_states: Any, layer_idx: int, *args: Any, **kwargs: Any
    ) -> Any:
        """Write a step's keys and values, and return views of all so far, as transformers asks."""
        rows, positions = self._rows.to(key_states.device), self._positions.to(key_states.device)
        for buffer, new in zip(self._buffers[layer_idx], (key_states, value_states), strict=True):
            buffer[rows, :, positions] = new[:, :, 0]
        return tuple(b[: len(rows), :, : max(self.lengths)] for b in self._buffers[layer_idx])


def prefill(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    slots: Slots,
) -> None:
    """Run prompts through a model that `can_pack`, each under its edit, into free slots.

    A slot gets all but its prompt's last token, which is the first step of decoding.
    """
    first = slots.admit([len(prompt) - 1 for prompt in prompts])
    for rows, streams, paths, kv_cache in _run_packs(network, layers, prompts, edits):
        nodes = pad([path[:-1] for path in paths], 0, False, network.device)["input_ids"]
        places = [first + row for row in rows]
        layer: Any
        for depth, layer in enumerate(kv_cache.layers):
            states = layer.keys, layer.values  # (streams so far, heads, nodes, head width)
            forked = torch.tensor([[s if s < len(layer.keys) else 0] for s in streams])
            at = forked.to(layer.keys.device), slice(None), nodes.to(layer.keys.device)
            slots.fill(depth, places, *(part[at].transpose(1, 2) for part in states))
        kv_cache.layers.clear()  # or they are held while the next pack is read


def _run_packs(
    network: Any, layers: Layers, prompts: Sequence[Tokens], edits: Sequence[Edit | None]
) -> Iterator[tuple[list[int], list[int], list[list[int]], Cache]]:
    """Yield for each pack its rows of the batch, each row's fork and nodes, and its KV cache."""
    for grid in _grids(prompts, edits):
        streams, changes = forking_changes([edits[row] for row in grid[0]], len(layers))
        for pack in packs([prompts[rows[0]] for rows in grid], network.device):
            with hooked(layers, changes):
                inputs = pack.inputs(network)
                network.base_model(**inputs, cache=(kv_cache := DynamicCache()))
            rows = [row for index in pack.paths for row in grid[index]]
            paths = [path for path in pack.paths.values() for _ in streams]
            yield rows, streams * len(pack.paths), paths, kv_cache


def _grids(prompts: Sequence[Tokens], edits: Sequence[Edit | None]) -> Iterator[list[list[int]]]:
    """Arrange the rows as tables of prompts by edits. Prompts with the same edits share one."""
    names = [str(edit and edit.describe()) for edit in edits]
    by_prompt = defaultdict(list)
    for row in sorted(range(len(prompts)), key=names.__getitem__):
        by_prompt[tuple(prompts[row])].append(row)
    by_edits = defaultdict(list)
    for rows in by_prompt.values():
        by_edits[tuple(names[row] for row in rows)].append(rows)
    yield from by_edits.values()
