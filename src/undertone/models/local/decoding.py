"""Generate a batch of replies, token by token."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import LogitsProcessorList

from undertone.models.local.batching import Tokens, pad_for
from undertone.models.local.edits import Edit, Layers, hooked, layer_changes
from undertone.models.local.logits import TokenSampler
from undertone.models.local.packing import can_pack
from undertone.models.local.prefill import prefill

# Finished rows are dropped once they are this share of the batch: it copies the others' KV cache.
SHARE_TO_DROP = 0.1


def decode(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    sampler: TokenSampler,
    cap: int,
) -> list[list[int]]:
    """Generate with our own loop where prompts can be packed, and else with transformers'.

    Args:
        network: The transformers model.
        layers: Its blocks. It may be empty if no row has an edit.
        prompts: The token ids of each row.
        edits: Each row's edit, or None.
        sampler: Picks the tokens, and notes NaN logits.
        cap: The most new tokens.

    Returns:
        Each row's new tokens. Those after its first stop token mean nothing.
    """
    if can_pack(network, prompts):
        return _from_packs(network, layers, prompts, edits, sampler, cap)
    batch = pad_for(network, prompts)
    with hooked(layers, layer_changes(edits, len(layers))):
        output = network.generate(
            **batch, max_new_tokens=cap, logits_processor=LogitsProcessorList([sampler])
        )
    start = 1 if network.config.is_encoder_decoder else batch["input_ids"].shape[1]
    return list(output[:, start:].tolist())


def stop_tokens(network: Any) -> list[int]:
    """Return the ids of the tokens that end a reply of `network`."""
    stops = network.generation_config.eos_token_id
    return stops if isinstance(stops, list) else [stops]


def _from_packs(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    sampler: TokenSampler,
    cap: int,
) -> list[list[int]]:
    cache, batch = prefill(network, layers, prompts, edits, cap), pad_for(network, prompts)
    latest, mask = batch["input_ids"][:, -1:], batch["attention_mask"]
    replies: list[list[int]] = [[] for _ in prompts]
    stops, finished = stop_tokens(network), set()
    changes = layer_changes(edits, len(layers))
    for _ in range(cap):
        positions = mask.sum(dim=1, keepdim=True) - 1
        with hooked(layers, changes):
            output = network(latest, attention_mask=mask, position_ids=positions, cache=cache)
        latest = sampler(None, output.logits[:, -1].float()).argmax(dim=1, keepdim=True).to(mask)
        mask = torch.cat([mask, torch.ones_like(latest)], dim=1)
        for row, token in zip(sampler.rows, latest[:, 0].tolist(), strict=True):
            replies[row].append(token)
            if token in stops:
                finished.add(row)
        staying = [place for place, row in enumerate(sampler.rows) if row not in finished]
        if not staying:
            break
        if len(staying) <= (1 - SHARE_TO_DROP) * len(sampler.rows):
            cache.batch_select_indices(torch.tensor(staying))
            latest, mask = latest[staying], mask[staying]
            sampler.rows = [sampler.rows[place] for place in staying]
            changes = layer_changes([edits[row] for row in sampler.rows], len(layers))
    return replies
