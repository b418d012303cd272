"""Generate a batch of replies, token by token."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

from undertone.models.local.batching import Tokens, pad_for
from undertone.models.local.edits import Edit, Layers, hooked, layer_changes
from undertone.models.local.logits import TokenSampler
from undertone.models.local.packing import can_pack
from undertone.models.local.prefill import prefill

# Finished rows are dropped once they are this share of the batch: it copies the others' KV cache.
SHARE_TO_DROP = 0.1


@dataclass(frozen=True)
class Ending:
    """When a reply ends.

    Attributes:
        cap: The most new tokens.
        stops: The ids of the tokens that end it.
        is_enough: Takes the new tokens so far, and ends the reply early by returning true.
    """

    cap: int
    stops: Collection[int]
    is_enough: Callable[[Tokens], bool] | None = None

    def is_reached(self, reply: Tokens) -> bool:
        """Return whether the last token of `reply` ends it, whatever the cap."""
        return reply[-1] in self.stops or bool(self.is_enough and self.is_enough(reply))

    def cut(self, reply: list[int]) -> list[int]:
        """Return `reply` up to and with the token that ends it."""
        lengths = range(1, len(reply))
        return reply[: next((n for n in lengths if self.is_reached(reply[:n])), len(reply))]


class _Criterion(StoppingCriteria):
    """An `Ending` for transformers' loop, whose rows have `start` tokens before the reply."""

    def __init__(self, ending: Ending, start: int) -> None:
        self.ending, self.start = ending, start

    def __call__(self, input_ids: Any, scores: Any, **kwargs: Any) -> Any:
        ended = map(self.ending.is_reached, input_ids[:, self.start :].tolist())
        return torch.tensor(list(ended), device=input_ids.device)


def decode(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    sampler: TokenSampler,
    ending: Ending,
    plain: bool = False,
) -> list[list[int]]:
    """Generate with our own loop where prompts can be packed, and else with transformers'.

    Args:
        network: The transformers model.
        layers: Its blocks. It may be empty if no row has an edit.
        prompts: The token ids of each row.
        edits: Each row's edit, or None.
        sampler: Picks the tokens, and notes NaN logits.
        ending: When a reply ends.
        plain: Whether to use transformers' loop in any case.

    Returns:
        Each row's new tokens, with the one that ended it.
    """
    if not plain and can_pack(network, prompts):
        return _from_packs(network, layers, prompts, edits, sampler, ending)
    batch = pad_for(network, prompts)
    start = 1 if network.config.is_encoder_decoder else batch["input_ids"].shape[1]
    with hooked(layers, layer_changes(edits, len(layers))):
        output = network.generate(
            **batch,
            max_new_tokens=ending.cap,
            logits_processor=LogitsProcessorList([sampler]),
            stopping_criteria=StoppingCriteriaList([_Criterion(ending, start)]),
        )
    return list(map(ending.cut, output[:, start:].tolist()))


def stop_tokens(network: Any) -> set[int]:
    """Return the ids of the tokens that end a reply, by the generation config of `network`."""
    stops = network.generation_config.eos_token_id
    return set(stops if isinstance(stops, list) else [stops]) - {None}


def _from_packs(
    network: Any,
    layers: Layers,
    prompts: Sequence[Tokens],
    edits: Sequence[Edit | None],
    sampler: TokenSampler,
    ending: Ending,
) -> list[list[int]]:
    cache, batch = prefill(network, layers, prompts, edits, ending.cap), pad_for(network, prompts)
    latest, mask = batch["input_ids"][:, -1:], batch["attention_mask"]
    replies: list[list[int]] = [[] for _ in prompts]
    finished: set[int] = set()
    changes = layer_changes(edits, len(layers))
    for _ in range(ending.cap):
        positions = mask.sum(dim=1, keepdim=True) - 1
        with hooked(layers, changes):
            output = network(latest, attention_mask=mask, position_ids=positions, cache=cache)
        latest = sampler(None, output.logits[:, -1].float()).argmax(dim=1, keepdim=True).to(mask)
        mask = torch.cat([mask, torch.ones_like(latest)], dim=1)
        for row, token in zip(sampler.rows, latest[:, 0].tolist(), strict=True):
            if row not in finished:
                replies[row].append(token)
                if ending.is_reached(replies[row]):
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
