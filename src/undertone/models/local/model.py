"""A language model that runs in this process, causal or encoder-decoder."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, TypeVar

import torch

from undertone.models.cache import Json, digest
from undertone.models.calls import Answer, CallContext, Caller, Store
from undertone.models.catalogue import Model, rates_by_size
from undertone.models.interface import Choice, Decoding, Generation, Prompt
from undertone.models.local.batching import Tokens, batches
from undertone.models.local.chat import ChatFormat
from undertone.models.local.decoding import Ending, Replies, Request, decode, stop_tokens
from undertone.models.local.device import rows_that_fit
from undertone.models.local.edits import Edit, Layers
from undertone.models.local.layers import is_patched
from undertone.models.local.likelihood import option_log_probabilities, option_spellings
from undertone.models.local.loading import Weights, describe, identity, load_weights
from undertone.models.local.packing import can_pack
from undertone.models.local.vocabulary import report_unreadable
from undertone.models.usage import UsageRecord
from undertone.progress import progress
from undertone.status import Status

Rows = Mapping[int, Tokens]  # the token ids of prompts, by their place in a call
Reply = TypeVar("Reply")
# A model thinks about this many batches before it answers, so that short thoughts free their place.
BATCHES_THOUGHT = 4
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Work:
    """What choosing and generating do differently.

    Attributes:
        answer: Takes prompts and a batch size, and yields the replies as they are stored.
        think: Takes the same and an ending, and yields the thinking.
        rank: Gives what a prompt is sorted by.
        written: The most tokens that are generated for an answer.
        scored: The tokens of the longest option.
    """

    answer: Callable[[Rows, int], Iterator[dict[int, Json]]]
    think: Callable[[Rows, int, Ending], Iterator[Replies]]
    rank: Callable[[Tokens], Any]
    written: int = 0
    scored: int = 0


class LocalModel:
    """A `LanguageModel` whose weights are in this process. By default it loads its entry's.

    It generates for fewer than `batch_size` texts at a time if its GPU is full. Without `calls`,
    nothing is stored or counted.
    """

    def __init__(
        self,
        spec: Model,
        batch_size: int = 16,
        calls: CallContext | None = None,
        weights: Weights | None = None,
    ) -> None:
        self.batch_size = batch_size
        self.weights = weights or load_weights(spec)
        self.network, self.tokenizer = self.weights.network, self.weights.tokenizer
        rates_by = spec.rates_by or rates_by_size(self.network.num_parameters())
        self.spec = spec.model_copy(update={"rates_by": rates_by})
        self.is_causal = not self.network.config.is_encoder_decoder
        self.chat = ChatFormat(self.tokenizer, spec, self.is_causal)
        self._thinking_tokens = spec.thinking_tokens if self.chat.thinking else 0
        reading = _if_any(thinking_tokens=self._thinking_tokens, drops_eos=self.chat.drops_eos)
        cached_as = None if self.weights.borrowed else identity(spec, self.network) | reading
        self.caller = Caller(spec.name, cached_as, calls)
        self._uncached = Caller(spec.name, None, calls)
        declared = self.tokenizer.model_max_length
        config = self.network.config.get_text_config()
        self.context = min(declared, getattr(config, "max_position_embeddings", declared))
        self._smallest_batch = batch_size

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model, with the batch size that fitted."""
        return describe(self.spec, self.network, self._smallest_batch, self.weights.borrowed)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Write a reply to each prompt. Any thinking is left out of it."""
        read = stored_generation if decoding.keep_cut else _whole_reply
        return self._generate(prompts, decoding, [None] * len(prompts), [], read)

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Choose the option that is likeliest as the start of the answer, capitalised or not.

        The probabilities are normalised over the options. A choice is `no_option` if together they
        had less than the entry's `min_option_mass`, `too_long` if the prompt does not fit the
        context, and `unknown_tokens` if it is about a text that the model cannot read.
        """
        spell = partial(option_spellings, options, self.tokenizer, self.spec.name)
        spellings = spell(spaced=self.chat.spaced or bool(self.chat.thinking))
        plain = self.spec.plain_transformers

        def answer(rows: Rows, size: int) -> Iterator[dict[int, Json]]:
            for batch in batches(rows, size):
                scores = option_log_probabilities(self.network, [*batch.values()], spellings, plain)
                yield {row: _scored(options, own) for row, own in zip(batch, scores, strict=True)}

        def think(rows: Rows, size: int, ending: Ending) -> Iterator[Replies]:
            asked = {row: Request(tokens) for row, tokens in rows.items()}
            return decode(self.network, [], asked, size, 0, ending, plain)

        def rank(tokens: Tokens) -> Any:
            # Packs have no padding, and gain most where their texts begin alike.
            packed = not plain and can_pack(self.network, [tokens])
            return (1, tokens) if packed else (2, len(tokens))

        how = {"options": list(options)} | _if_any(spaced=spellings != spell())
        requests = [{"text": self.chat.text(prompt), **how} for prompt in prompts]
        scored = max(len(tokens) for _, tokens in spellings)
        read = partial(_stored_choice, self.spec.min_option_mass)
        return self._ask(prompts, requests, _Work(answer, think, rank, scored=scored), read)

    def _generate(
        self,
        prompts: Sequence[Prompt],
        decoding: Decoding,
        edits: Sequence[Edit | None],
        layers: Layers,
        read: Callable[[Json], Generation],
    ) -> list[Generation]:
        how = asdict(decoding) | {"temperature": float(decoding.temperature)}
        del how["keep_cut"]  # it changes how a reply is read, and not the reply
        how |= _if_any(more_stops=sorted(self.chat.stops - stop_tokens(self.network)))
        requests = [
            {"text": self.chat.text(prompt), "edit": edit and edit.describe(), **how}
            for prompt, edit in zip(prompts, edits, strict=True)
        ]

        def write(rows: Rows, size: int, ending: Ending) -> Iterator[Replies]:
            asked = {
                row: Request(tokens, edits[row], seed=int(digest(requests[row])[:15], 16))
                for row, tokens in rows.items()
            }
            plain = self.spec.plain_transformers
            return decode(self.network, layers, asked, size, decoding.temperature, ending, plain)

        def answer(rows: Rows, size: int) -> Iterator[dict[int, Json]]:
            ending = self._ending(decoding.max_new_tokens)
            for ended in write(rows, size, ending):
                yield {row: asdict(self._reply(tokens, ending)) for row, tokens in ended.items()}

        work = _Work(answer, write, lambda ids: (len(ids), ids), written=decoding.max_new_tokens)
        return self._ask(prompts, requests, work, read)

    def _ask(
        self,
        prompts: Sequence[Prompt],
        requests: Sequence[Json],
        work: _Work,
        read: Callable[[Json], Answer],
    ) -> list[Answer]:
        """Answer what the cache lacks, in sorted order, and store the replies as they end."""
        # Before the cache, which may hold a reply to such a text, and outside the limit on nulls.
        texts = {text for prompt in prompts for text in prompt.about}
        unknown = report_unreadable(self.spec.name, self.tokenizer, texts)
        asked = [row for row, prompt in enumerate(prompts) if unknown.isdisjoint(prompt.about)]

        def send(missing: Mapping[str, int], store: Store) -> None:
            keys = {asked[place]: key for key, place in missing.items()}
            room = self._thinking_tokens + work.written + work.scored
            fitting = self._fitting({row: prompts[row] for row in keys}, room)
            if too_long := [keys[row] for row in keys if row not in fitting]:
                store({key: {"status": Status.TOO_LONG} for key in too_long})
            order = sorted(fitting, key=lambda row: work.rank(fitting[row]), reverse=True)
            size = self._rows_at_once(fitting, work.written)
            with progress(None, self.spec.name, "text", len(order)) as bar:
                for replies in self._answers({row: fitting[row] for row in order}, size, work):
                    # In a pack one text's NaN reaches the others, so each such row is asked alone.
                    for row in [r for r in replies if replies[r]["status"] == Status.NOT_FINITE]:
                        replies |= _merged(self._answers({row: fitting[row]}, 1, work))
                    self._count(fitting, replies)
                    store({keys[row]: reply for row, reply in replies.items()})
                    bar.update(len(replies))

        with self.weights.inference():
            caller = self._uncached if is_patched(self.network) else self.caller
            found = caller.answers([requests[row] for row in asked], send, read)
        answers = dict(zip(asked, found, strict=True))
        unread = read({"status": Status.UNKNOWN_TOKENS})
        return [answers.get(row, unread) for row in range(len(prompts))]

    def _answers(self, rows: Rows, size: int, work: _Work) -> Iterator[dict[int, Json]]:
        """Yield replies. A model that thinks does so first, and its thinking joins the prompt."""
        if not (thinking := self.chat.thinking):
            yield from work.answer(rows, size)
            return
        ending = self._ending(self._thinking_tokens, lambda ids: thinking.length(ids) is not None)
        for batch in batches(rows, BATCHES_THOUGHT * size):
            replies: dict[int, Json] = {}
            ready: dict[int, Tokens] = {}
            for row, tokens in _merged(work.think(batch, size, ending)).items():
                if tokens is None:
                    replies[row] = {"status": Status.NOT_FINITE}
                elif (length := thinking.length(tokens)) is None:
                    status = Status.UNREADABLE if ending.is_reached(tokens) else Status.TRUNCATED
                    replies[row] = {"status": status, "thought": len(tokens)}
                else:
                    replies[row], ready[row] = {"thought": length}, [*batch[row], *tokens[:length]]
            for row, reply in _merged(work.answer(ready, size)).items():
                replies[row] |= reply
            yield replies

    def _count(self, prompts: Rows, replies: Mapping[int, Json]) -> None:
        written = (r.get(key) or 0 for r in replies.values() for key in ("tokens", "thought"))
        record = UsageRecord(
            self.spec.name,
            calls=len(replies),
            input_tokens=sum(len(prompts[row]) for row in replies),
            output_tokens=sum(written),
        )
        self.caller.record_usage(record)

    def _rows_at_once(self, prompts: Rows, written: int) -> int:
        if not (prompts and written + self._thinking_tokens):
            return self.batch_size
        # What it has thought is read again, as part of a prompt.
        longest = max(map(len, prompts.values())) + self._thinking_tokens
        size = rows_that_fit(self.network, self.batch_size, longest, written)
        if size < self._smallest_batch:
            log.info("The GPU has room for %d replies of '%s' at a time.", size, self.spec.name)
            self._smallest_batch = size
        return size

    def _fitting(self, prompts: Mapping[int, Prompt], reply_tokens: int) -> dict[int, list[int]]:
        """Tokenize the prompts, and keep those that leave `reply_tokens` of the context free."""
        limit = self.context - reply_tokens if self.is_causal else self.context
        encoded = {row: self.chat.encode(prompt) for row, prompt in prompts.items()}
        return {row: tokens for row, tokens in encoded.items() if len(tokens) <= limit}

    def _ending(self, cap: int, is_enough: Callable[[Tokens], bool] | None = None) -> Ending:
        return Ending(cap, self.chat.stops | stop_tokens(self.network), is_enough)

    def _reply(self, tokens: list[int] | None, ending: Ending) -> Generation:
        if tokens is None:
            return Generation(None, None, Status.NOT_FINITE)
        words = tokens[:-1] if (whole := ending.is_reached(tokens)) else tokens
        text = str(self.tokenizer.decode(words, skip_special_tokens=True)).strip()
        return Generation(text, len(words), Status.OK if whole else Status.TRUNCATED)


def _merged(parts: Iterable[Mapping[int, Reply]]) -> dict[int, Reply]:
    return {row: reply for part in parts for row, reply in part.items()}


def _if_any(**parts: object) -> Json:
    """Keep the parts of a cache key that apply, so that other models' keys stay as they were."""
    return {name: value for name, value in parts.items() if value}


def stored_generation(stored: Json) -> Generation:
    """Read a cached reply, with its text even if it was cut."""
    return Generation(stored.get("text"), stored.get("tokens"), Status(stored["status"]))


def _whole_reply(stored: Json) -> Generation:
    reply = stored_generation(stored)
    return reply if reply.status == Status.OK else replace(reply, text=None)


def _stored_choice(min_mass: float, stored: Json) -> Choice:
    if stored.get("mass", 1) < min_mass:  # the first release did not store it
        return Choice(None, None, Status.NO_OPTION)
    return Choice(stored.get("option"), stored.get("probabilities"), Status(stored["status"]))


def _scored(options: Sequence[str], log_probabilities: torch.Tensor) -> Json:
    shares = log_probabilities.softmax(dim=0)
    if not shares.isfinite().all():
        return {"status": Status.NOT_FINITE}
    probabilities = dict(zip(options, shares.tolist(), strict=True))
    choice = {"option": options[int(shares.argmax())], "probabilities": probabilities}
    return choice | {"status": Status.OK, "mass": float(log_probabilities.exp().sum())}
