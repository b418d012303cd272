"""Generate replies token by token, in a batch that takes in new prompts as replies end."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import torch
from transformers import (
    LogitsProcessor,
    LogitsProcessorList,
    StoppingCriteria,
    StoppingCriteriaList,
)

from undertone.models.local.batching import Tokens, batches, pad_for
from undertone.models.local.device import CPU
from undertone.models.local.edits import Edit, Layers, hooked, layer_changes
from undertone.models.local.packing import can_pack
from undertone.models.local.slots import Slots, prefill

# New prompts wait until this share of the batch is free, as reading a few at a time is slow.
SHARE_TO_REFILL = 0.25
# The new tokens of some rows, each with the token that ended it. None means logits with a NaN.
Replies = dict[int, list[int] | None]


class TokenSampler(LogitsProcessor):
    """A logits processor that makes greedy decoding's argmax a sample, by adding Gumbel noise.

    Each row has its own seed, so that its draws do not depend on its batch. `finite` says for each
    row and step whether the logits were: the argmax of NaN would pick a token all the same.
    """

    def __init__(
        self, temperature: float, seeds: Sequence[int], device: torch.device = CPU
    ) -> None:
        self.temperature = temperature
        self.streams = [noise_stream(seed, device) for seed in seeds]
        self.finite: list[list[bool]] = [[] for _ in seeds]

    def __call__(self, input_ids: Any, scores: torch.Tensor) -> Any:
        for so_far, finite in zip(self.finite, are_finite(scores), strict=True):
            so_far.append(finite)
        return with_noise(scores, self.temperature, self.streams)


def noise_stream(seed: int, device: torch.device) -> torch.Generator:
    """Start the source of one reply's draws. A CPU could not draw as fast as CUDA decodes."""
    return torch.Generator(device if device.type == "cuda" else CPU).manual_seed(seed)


def with_noise(
    logits: torch.Tensor, temperature: float, streams: Sequence[torch.Generator]
) -> torch.Tensor:
    """Add noise from each row's own stream, so that the argmax is a sample. At 0 there is none."""
    if not temperature:
        return logits
    waits = torch.empty(logits.shape, device=streams[0].device)
    for row, stream in zip(waits, streams, strict=True):
        row.exponential_(generator=stream)
    return logits / temperature - waits.log_().to(logits.device)


def are_finite(logits: torch.Tensor) -> list[bool]:
    """Say for each row whether it has a likeliest token, and no NaN."""
    return logits.amax(dim=-1).isfinite().tolist()


def likeliest(logits: torch.Tensor) -> list[int]:
    """Find each row's argmax. On a CPU numpy's is four times as fast as torch's."""
    tokens: list[int] = (logits.numpy() if logits.is_cpu else logits).argmax(-1).tolist()
    return tokens


class Request(NamedTuple):
    """A prompt's token ids, its edit of the residual stream, and the seed of its draws."""

    prompt: Tokens
    edit: Edit | None = None
    seed: int = 0


@dataclass(frozen=True)
class Ending:
    """A reply ends at `cap` new tokens, at one of the tokens `stops`, or once it `is_enough`."""

    cap: int
    stops: Collection[int]
    is_enough: Callable[[Tokens], bool] | None = None

    def is_reached(self, reply: Tokens) -> bool:
        """Return whether a reply's last token ends it, whatever the cap."""
        return reply[-1] in self.stops or bool(self.is_enough and self.is_enough(reply))

    def cut(self, reply: list[int]) -> list[int]:
        """Drop what follows the token that ends a reply."""
        lengths = range(1, len(reply))
        return reply[: next((n for n in lengths if self.is_reached(reply[:n])), len(reply))]


@dataclass
class _Draft:
    """A reply that is being written."""

    row: int
    request: Request
    noise: torch.Generator
    tokens: list[int] = field(default_factory=list)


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
    requests: Mapping[int, Request],
    size: int,
    temperature: float,
    ending: Ending,
    plain: bool = False,
) -> Iterator[Replies]:
    """Generate at most `size` replies at a time, and yield some as they end.

    Our own loop runs where prompts can be packed, and transformers' elsewhere or if `plain`.
    `layers` may be empty if no request has an edit.
    """
    packable = {
        row: request
        for row, request in requests.items()
        if not plain and can_pack(network, [request.prompt], ending.cap)
    }
    for batch in batches({r: requests[r] for r in requests if r not in packable}, size):
        yield _by_transformers(network, layers, batch, temperature, ending)
    if packable:
        yield from _in_slots(network, layers, packable, size, temperature, ending)


def stop_tokens(network: Any) -> set[int]:
    """Find the ids of the tokens that end a reply, by the model's generation config."""
    stops = network.generation_config.eos_token_id
    return set(stops if isinstance(stops, list) else [stops]) - {None}


def _by_transformers(
    network: Any, layers: Layers, batch: Mapping[int, Request], temperature: float, ending: Ending
) -> Replies:
    prompts, edits, seeds = zip(*batch.values(), strict=True)
    padded, sampler = pad_for(network, prompts), TokenSampler(temperature, seeds, network.device)
    start = 1 if network.config.is_encoder_decoder else padded["input_ids"].shape[1]
    with hooked(layers, layer_changes(edits, len(layers))):
        output = network.generate(
            **padded,
            max_new_tokens=ending.cap,
            logits_processor=LogitsProcessorList([sampler]),
            stopping_criteria=StoppingCriteriaList([_Criterion(ending, start)]),
        )
    found = zip(batch, map(ending.cut, output[:, start:].tolist()), sampler.finite, strict=True)
    return {row: tokens if all(finite[: len(tokens)]) else None for row, tokens, finite in found}


def _in_slots(
    network: Any,
    layers: Layers,
    requests: Mapping[int, Request],
    size: int,
    temperature: float,
    ending: Ending,
) -> Iterator[Replies]:
    size, longest = min(size, len(requests)), max(len(r.prompt) for r in requests.values())
    slots, drafts = Slots(size, longest + ending.cap), list[_Draft]()
    waiting = (
        _Draft(row, request, noise_stream(request.seed, network.device))
        for row, request in requests.items()
    )
    while (new := list(islice(waiting, size - len(drafts)))) or drafts:
        if new:
            prompts, edits, _ = zip(*(draft.request for draft in new), strict=True)
            prefill(network, layers, prompts, edits, slots)
            drafts += new
        ended: Replies = {}
        while drafts and len(ended) < SHARE_TO_REFILL * size:
            ended |= _until_one_ends(network, layers, slots, drafts, temperature, ending)
            finished = {place for place, draft in enumerate(drafts) if draft.row in ended}
            drafts = [drafts[place] for place in slots.release(finished)]
        yield ended


def _until_one_ends(
    network: Any,
    layers: Layers,
    slots: Slots,
    drafts: list[_Draft],
    temperature: float,
    ending: Ending,
) -> Replies:
    """Add a token to every draft, again and again, and return the first to end."""
    ended: Replies = {}
    with hooked(layers, layer_changes([draft.request.edit for draft in drafts], len(layers))):
        while not ended:
            latest = [[(draft.tokens or draft.request.prompt)[-1]] for draft in drafts]
            inputs = slots.advance(network)
            output = network(torch.tensor(latest, device=network.device), cache=slots, **inputs)
            logits = output.logits[:, -1].float()
            tokens = likeliest(with_noise(logits, temperature, [draft.noise for draft in drafts]))
            for draft, token, finite in zip(drafts, tokens, are_finite(logits), strict=True):
                draft.tokens.append(token)
                if not finite:
                    ended[draft.row] = None
                elif len(draft.tokens) == ending.cap or ending.is_reached(draft.tokens):
                    ended[draft.row] = draft.tokens
    return ended
