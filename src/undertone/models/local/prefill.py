"""The keys and values of a batch of prompts under their edits, with room for the replies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicCache
from transformers.cache_utils import DynamicLayer

from undertone.models.local.batching import Tokens, pad
from undertone.models.local.edits import Edit, Layers, changing, forking_changes
from undertone.models.local.packing import packs


class PreallocatedLayer(DynamicLayer):
    """Writes each step in place, where transformers' own would copy all that came before it."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor, filled: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.rooms, self.is_initialized = [keys, values], True
        self._show(filled)

    def update(self, key_states: Any, value_states: Any, *args: Any, **kwargs: Any) -> Any:
        filled = self.get_seq_length()
        for room, states in zip(self.rooms, (key_states, value_states), strict=True):
            room[:, :, filled : filled + states.shape[2]] = states
        self._show(filled + key_states.shape[2])
        return self.keys, self.values

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        self.rooms = [room[indices.to(room.device)] for room in self.rooms]
        self._show(self.get_seq_length())

    def _show(self, filled: int) -> None:
        self.keys, self.values = (room[:, :, :filled] for room in self.rooms)


def prefill(
    network: Any, layers: Layers, prompts: Sequence[Tokens], edits: Sequence[Edit | None], room: int
) -> Cache:
    """Padded on the left, and without each prompt's last token, which is decoding's first step."""
    width = max(map(len, prompts)) - 1
    rooms: dict[tuple[int, str], torch.Tensor] = {}
    for rows, streams, paths, read in _read(network, layers, prompts, edits):
        nodes = pad([path[:-1] for path in paths], 0, True, network.device)["input_ids"]
        for depth, layer in enumerate(read.layers):
            for kind in ("keys", "values"):
                states = getattr(layer, kind)  # (streams so far, heads, nodes, head width)
                if (depth, kind) not in rooms:
                    shape = len(prompts), states.shape[1], width + room, states.shape[3]
                    rooms[depth, kind] = states.new_zeros(shape)
                forked = torch.tensor([s if s < len(states) else 0 for s in streams])
                picked = states[forked[:, None].to(states.device), :, nodes.to(states.device)]
                rooms[depth, kind][rows, :, width - nodes.shape[1] : width] = picked.transpose(1, 2)
        read.layers.clear()  # or they are held while the next pack is read
    pairs = ((rooms[depth, "keys"], rooms[depth, "values"]) for depth in range(len(rooms) // 2))
    return Cache(layers=[PreallocatedLayer(keys, values, width) for keys, values in pairs])


def _read(
    network: Any, layers: Layers, prompts: Sequence[Tokens], edits: Sequence[Edit | None]
) -> Iterator[tuple[list[int], list[int], list[list[int]], Cache]]:
    """For each pack: the batch's rows in it, the stream and the nodes of each, and its states."""
    for grid in _grids(prompts, edits):
        streams, changes = forking_changes([edits[row] for row in grid[0]], len(layers))
        for pack in packs([prompts[rows[0]] for rows in grid], network.device):
            with changing(layers, changes):
                inputs = pack.inputs(network)
                network.base_model(**inputs, cache=(read := DynamicCache()))
            rows = [row for index in pack.paths for row in grid[index]]
            paths = [path for path in pack.paths.values() for _ in streams]
            yield rows, streams * len(pack.paths), paths, read


def _grids(prompts: Sequence[Tokens], edits: Sequence[Edit | None]) -> Iterator[list[list[int]]]:
    """The rows as tables of prompts by edits. Prompts under the same edits share a table."""
    names = [str(edit and edit.describe()) for edit in edits]
    by_prompt = defaultdict(list)
    for row in sorted(range(len(prompts)), key=names.__getitem__):
        by_prompt[tuple(prompts[row])].append(row)
    by_edits = defaultdict(list)
    for rows in by_prompt.values():
        by_edits[tuple(names[row] for row in rows)].append(rows)
    yield from by_edits.values()
