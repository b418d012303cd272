"""Read prompts under their edits, and put their keys and values into free slots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicCache

from undertone.models.local.batching import Tokens, pad
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked
from undertone.models.local.packing import packs
from undertone.models.local.slots import Slots


def prefill(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    slots: Slots,
) -> None:
    """Run the prompts through the model, and admit them to the batch.

    Args:
        network: The transformers model, for which `can_pack` must hold.
        layers: Its blocks.
        prompts: The token ids of each new row.
        edits: Each one's edit, or None.
        slots: The batch's KV cache. It gets all but each prompt's last token, which is the first
            step of decoding.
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
