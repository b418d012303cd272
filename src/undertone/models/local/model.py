"""A language model that runs in this process, causal or encoder-decoder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import torch

from undertone.models.cache import Json, digest
from undertone.models.calls import Answer, CallContext, Caller, Store
from undertone.models.catalogue import Model
from undertone.models.interface import Choice, Decoding, Generation, Prompt
from undertone.models.local.batching import Tokens, sorted_batches
from undertone.models.local.chat import ChatFormat
from undertone.models.local.decoding import decode, stop_tokens
from undertone.models.local.edits import Edit, Layers
from undertone.models.local.likelihood import option_probabilities, option_spellings
from undertone.models.local.loading import Weights, describe, identity, load_weights
from undertone.models.local.logits import TokenSampler
from undertone.models.local.packing import can_pack
from undertone.models.local.patches import is_patched
from undertone.models.usage import UsageRecord
from undertone.status import Status


class LocalModel:
    """A `LanguageModel` whose weights are in this process.

    Args:
        spec: Its catalogue entry.
        batch_size: How many texts it takes at a time.
        calls: The call cache and limits. With None, nothing is stored or counted.
        weights: The loaded model and tokenizer. By default they are loaded from the entry.
    """

    def __init__(
        self,
        spec: Model,
        batch_size: int = 16,
        calls: CallContext | None = None,
        weights: Weights | None = None,
    ) -> None:
        self.spec = spec
        self.batch_size = batch_size
        self.weights = weights or load_weights(spec)
        self.network, self.tokenizer = self.weights.network, self.weights.tokenizer
        self.chat = ChatFormat(self.tokenizer)
        cached_as = None if self.weights.borrowed else identity(spec, self.network)
        self.caller = Caller(spec.name, cached_as, calls)
        self._uncached = Caller(spec.name, None, calls)
        self.is_causal = not self.network.config.is_encoder_decoder
        declared = self.tokenizer.model_max_length
        config = self.network.config.get_text_config()
        self.context = min(declared, getattr(config, "max_position_embeddings", declared))

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network, self.batch_size, self.weights.borrowed)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Return a reply to each of `prompts`, generated as `decoding` says."""
        read = stored_generation if decoding.keep_cut else _whole_reply
        return self._generate(prompts, decoding, [None] * len(prompts), [], read)

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Choose the option that is likeliest as the start of the reply, capitalised or not.

        Args:
            prompts: The questions. One that does not fit the context is not cut, but `too_long`.
            options: The answers. None may be the start of another.

        Returns:
            A choice for each prompt, with probabilities that are normalised over the options.
        """
        spellings = option_spellings(options, self.tokenizer, self.spec.name)

        def answer(batch: Mapping[int, Tokens]) -> list[Choice]:
            shares = option_probabilities(self.network, list(batch.values()), spellings)
            return [_choice(options, row) for row in shares]

        def rank(tokens: Tokens) -> Any:
            # Packs have no padding, and gain most where their texts begin alike.
            return (1, tokens) if can_pack(self.network, [tokens]) else (2, len(tokens))

        requests = [{"text": self.chat.text(p), "options": list(options)} for p in prompts]
        reply_tokens = max(len(tokens) for _, tokens in spellings)
        return self._ask(prompts, requests, reply_tokens, rank, answer, _stored_choice)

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
        requests = [
            {"text": self.chat.text(prompt), "edit": edit and edit.describe(), **how}
            for prompt, edit in zip(prompts, edits, strict=True)
        ]
        cap = decoding.max_new_tokens

        def answer(batch: Mapping[int, Tokens]) -> list[Generation]:
            seeds = [int(digest(requests[row])[:15], 16) for row in batch]
            sampler, own = TokenSampler(decoding.temperature, seeds), [edits[row] for row in batch]
            replies = decode(self.network, layers, list(batch.values()), own, sampler, cap)
            return list(map(self._reply, replies, sampler.finite))

        return self._ask(prompts, requests, cap, lambda tokens: (len(tokens), tokens), answer, read)

    def _ask(
        self,
        prompts: Sequence[Prompt],
        requests: Sequence[Json],
        reply_tokens: int,
        rank: Callable[[Tokens], Any],
        answer: Callable[[Mapping[int, Tokens]], list[Answer]],
        read: Callable[[Json], Answer],
    ) -> list[Answer]:
        """Answer what the cache lacks, in batches sorted by `rank`, and store each as it ends."""

        def send(missing: Mapping[str, int], store: Store) -> None:
            keys = {row: key for key, row in missing.items()}
            fitting = self._fitting({row: prompts[row] for row in keys}, reply_tokens)
            if too_long := [keys[row] for row in keys if row not in fitting]:
                store({key: {"status": Status.TOO_LONG} for key in too_long})
            ranks = {row: rank(tokens) for row, tokens in fitting.items()}
            for rows in sorted_batches(ranks, self.batch_size, self.spec.name):
                batch = {row: fitting[row] for row in rows}
                # In a pack one text's NaN reaches the others, so each such row is asked alone.
                replies = [
                    asdict(
                        answer({row: batch[row]})[0] if reply.status == Status.NOT_FINITE else reply
                    )
                    for row, reply in zip(rows, answer(batch), strict=True)
                ]
                record = UsageRecord(
                    self.spec.name,
                    calls=len(rows),
                    input_tokens=sum(len(fitting[row]) for row in rows),
                    output_tokens=sum(reply.get("tokens") or 0 for reply in replies),
                )
                self.caller.record_usage(record)
                store({keys[row]: reply for row, reply in zip(rows, replies, strict=True)})

        with self.weights.inference():
            caller = self._uncached if is_patched(self.network) else self.caller
            return caller.answers(requests, send, read)

    def _fitting(self, prompts: Mapping[int, Prompt], reply_tokens: int) -> dict[int, list[int]]:
        """Tokenize the prompts, and keep those that leave `reply_tokens` of the context free."""
        limit = self.context - reply_tokens if self.is_causal else self.context
        encoded = {row: self.chat.encode(prompt) for row, prompt in prompts.items()}
        return {row: tokens for row, tokens in encoded.items() if len(tokens) <= limit}

    def _reply(self, tokens: list[int], finite: list[bool]) -> Generation:
        stops = stop_tokens(self.network)
        length = next((n for n, token in enumerate(tokens) if token in stops), len(tokens))
        if not all(finite[: length + 1]):
            return Generation(None, None, Status.NOT_FINITE)
        text = str(self.tokenizer.decode(tokens[:length], skip_special_tokens=True)).strip()
        return Generation(text, length, Status.OK if length < len(tokens) else Status.TRUNCATED)


def stored_generation(stored: Json) -> Generation:
    """Return the cached reply `stored` as a generation, with its text even if it was cut."""
    return Generation(stored.get("text"), stored.get("tokens"), Status(stored["status"]))


def _whole_reply(stored: Json) -> Generation:
    reply = stored_generation(stored)
    return reply if reply.status == Status.OK else replace(reply, text=None)


def _stored_choice(stored: Json) -> Choice:
    return Choice(stored.get("option"), stored.get("probabilities"), Status(stored["status"]))


def _choice(options: Sequence[str], shares: torch.Tensor) -> Choice:
    if not shares.isfinite().all():
        return Choice(None, None, Status.NOT_FINITE)
    probabilities = dict(zip(options, shares.tolist(), strict=True))
    return Choice(options[int(shares.argmax())], probabilities, Status.OK)
