"""Fill the KV cache for a batch of prompts under their edits, with space for the replies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicCache
from transformers.cache_utils import DynamicLayer

from undertone.models.local.batching import Tokens, pad
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked
from undertone.models.local.packing import packs


class PreallocatedLayer(DynamicLayer):
    """One layer of a KV cache that writes each step in place, where transformers' own would copy.

    Args:
        keys: A buffer of (rows, heads, all positions to come, head width).
        values: A buffer of the same shape.
        filled: How many positions they already hold.
    """

    def __init__(self, keys: torch.Tensor, values: torch.Tensor, filled: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.buffers, self.is_initialized = [keys, values], True
        self._expose(filled)

    def update(self, key_states: Any, value_states: Any, *args: Any, **kwargs: Any) -> Any:
        """Append a step's keys and values.

        Args:
            key_states: The new keys.
            value_states: The new values.
            *args: What else transformers passes, which is not needed.
            **kwargs: The same.

        Returns:
            All keys and all values so far, as views of the buffers.
        """
        filled = self.get_seq_length()
        for buffer, states in zip(self.buffers, (key_states, value_states), strict=True):
            buffer[:, :, filled : filled + states.shape[2]] = states
        self._expose(filled + key_states.shape[2])
        return self.keys, self.values

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        """Keep only the rows at `indices`."""
        self.buffers = [buffer[indices.to(buffer.device)] for buffer in self.buffers]
        self._expose(self.get_seq_length())

    def _expose(self, filled: int) -> None:
        self.keys, self.values = (buffer[:, :, :filled] for buffer in self.buffers)


def prefill(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    reply_tokens: int,
) -> Cache:
    """Run the prompts through the model, and keep their keys and values.

    Args:
        network: The transformers model, for which `can_pack` must hold.
        layers: Its blocks.
        prompts: The token ids of each row.
        edits: Each row's edit, or None.
        reply_tokens: How many positions to leave free.

    Returns:
        The KV cache, padded on the left. It lacks each prompt's last token, which is the first step
        of decoding.
    """
    width = max(map(len, prompts)) - 1
    buffers: dict[tuple[int, str], torch.Tensor] = {}
    for rows, streams, paths, kv_cache in _run_packs(network, layers, prompts, edits):
        nodes = pad([path[:-1] for path in paths], 0, True, network.device)["input_ids"]
        start = width - nodes.shape[1]
        for depth, layer in enumerate(kv_cache.layers):
            for kind in ("keys", "values"):
                states = getattr(layer, kind)  # (streams so far, heads, nodes, head width)
                if (depth, kind) not in buffers:
                    shape = len(prompts), states.shape[1], width + reply_tokens, states.shape[3]
                    buffers[depth, kind] = states.new_zeros(shape)
                forked = torch.tensor([s if s < len(states) else 0 for s in streams])
                picked = states[forked[:, None].to(states.device), :, nodes.to(states.device)]
                buffers[depth, kind][rows, :, start:width] = picked.transpose(1, 2)
        kv_cache.layers.clear()  # or they are held while the next pack is read
    pairs = (
        (buffers[depth, "keys"], buffers[depth, "values"]) for depth in range(len(buffers) // 2)
    )
    return Cache(layers=[PreallocatedLayer(keys, values, width) for keys, values in pairs])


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
