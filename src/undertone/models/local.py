"""A language model that runs in this process, causal or encoder-decoder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from typing import Any

import torch
from transformers import LogitsProcessorList

from undertone.models.batching import Batch, pad, sorted_batches
from undertone.models.cache import Json, digest
from undertone.models.calls import Answer, Caller, Keep, Run
from undertone.models.chat import ChatFormat
from undertone.models.interface import Choice, Decoding, Generation, Prompt
from undertone.models.likelihood import option_shares, spell
from undertone.models.loading import describe, identity, load_network
from undertone.models.logits import FiniteWatch, RowSampler
from undertone.models.receipts import Receipt
from undertone.models.settings import Model
from undertone.status import Status

Intervention = Callable[[list[int]], AbstractContextManager[None]]


class LocalModel:
    def __init__(self, spec: Model, batch_size: int = 16, run: Run | None = None) -> None:
        self.spec = spec
        self.batch_size = batch_size
        self.network: Any
        self.network, self.tokenizer = load_network(spec)
        self.chat = ChatFormat(self.tokenizer)
        self.caller = Caller(spec.name, identity(spec, self.network), run)
        self.is_causal = not self.network.config.is_encoder_decoder
        declared = self.tokenizer.model_max_length
        config = self.network.config.get_text_config()
        self.context = min(declared, getattr(config, "max_position_embeddings", declared))

    def record(self) -> dict[str, Any]:
        return describe(self.spec, self.network, self.batch_size)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        plain = [None] * len(prompts)
        read = stored_generation if decoding.keep_cut else _whole_reply
        return self._generate(prompts, decoding, plain, lambda rows: nullcontext(), read)

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Compare the options' probabilities as the start of the reply, capitalised or not."""
        spellings = spell(options, self.tokenizer, self.spec.name)

        def answer(rows: list[int], batch: Batch) -> list[Choice]:
            shares = option_shares(self.network, batch, spellings)
            return [_choice(options, row) for row in shares]

        requests = [{"text": self.chat.text(p), "options": list(options)} for p in prompts]
        room = max(len(tokens) for _, tokens in spellings)
        return self._ask(prompts, requests, room, answer, _stored_choice)

    def _generate(
        self,
        prompts: Sequence[Prompt],
        decoding: Decoding,
        edits: Sequence[Json | None],
        intervene: Intervention,
        read: Callable[[Json], Generation],
    ) -> list[Generation]:
        """`edits` describe, for the call cache, what `intervene` does to each row."""
        how = asdict(decoding) | {"temperature": float(decoding.temperature)}
        del how["keep_cut"]  # it changes how a reply is read, and not the reply
        requests = [
            {"text": self.chat.text(prompt), "edit": edit, **how}
            for prompt, edit in zip(prompts, edits, strict=True)
        ]

        def answer(rows: list[int], batch: Batch) -> list[Generation]:
            watch = FiniteWatch()
            processors = LogitsProcessorList([watch])
            if decoding.temperature:
                seeds = [int(digest(requests[row])[:15], 16) for row in rows]
                processors.append(RowSampler(decoding.temperature, seeds))
            with intervene(rows):
                output = self.network.generate(
                    **batch, max_new_tokens=decoding.max_new_tokens, logits_processor=processors
                )
            start = batch["input_ids"].shape[1] if self.is_causal else 1
            finite = torch.stack(watch.steps, dim=1).tolist()
            return list(map(self._reply, output[:, start:].tolist(), finite))

        return self._ask(prompts, requests, decoding.max_new_tokens, answer, read)

    @torch.inference_mode()
    def _ask(
        self,
        prompts: Sequence[Prompt],
        requests: Sequence[Json],
        room: int,
        answer: Callable[[list[int], Batch], list[Answer]],
        read: Callable[[Json], Answer],
    ) -> list[Answer]:
        """Answer what the cache lacks, and store each batch as it ends."""

        def send(missing: Mapping[str, int], keep: Keep) -> None:
            keys = {row: key for key, row in missing.items()}
            fitting = self._fitting({row: prompts[row] for row in keys}, room)
            if too_long := [keys[row] for row in keys if row not in fitting]:
                keep({key: {"status": Status.TOO_LONG} for key in too_long})
            for rows, batch in self._batches(fitting):
                replies = [asdict(reply) for reply in answer(rows, batch)]
                receipt = Receipt(
                    self.spec.name,
                    calls=len(rows),
                    input_tokens=int(batch["attention_mask"].sum()),
                    output_tokens=sum(reply.get("tokens") or 0 for reply in replies),
                )
                self.caller.note(receipt)
                keep({keys[row]: reply for row, reply in zip(rows, replies, strict=True)})

        return self.caller.answers(requests, send, read)

    def _fitting(self, prompts: Mapping[int, Prompt], room: int) -> dict[int, list[int]]:
        """The tokens of the rows that leave `room` for the reply."""
        limit = self.context - room if self.is_causal else self.context
        encoded = {row: self.chat.encode(prompt) for row, prompt in prompts.items()}
        return {row: tokens for row, tokens in encoded.items() if len(tokens) <= limit}

    def _batches(self, encoded: Mapping[int, list[int]]) -> Iterator[tuple[list[int], Batch]]:
        lengths = {row: len(tokens) for row, tokens in encoded.items()}
        pad_id = self.network.generation_config.pad_token_id
        for rows in sorted_batches(lengths, self.batch_size, self.spec.name):
            tokens = [encoded[row] for row in rows]
            yield rows, pad(tokens, pad_id, self.is_causal, self.network.device)

    def _reply(self, tokens: list[int], finite: list[bool]) -> Generation:
        stops = self.network.generation_config.eos_token_id
        stops = stops if isinstance(stops, list) else [stops]
        length = next((n for n, token in enumerate(tokens) if token in stops), len(tokens))
        if not all(finite[: length + 1]):
            return Generation(None, None, Status.NOT_FINITE)
        text = str(self.tokenizer.decode(tokens[:length], skip_special_tokens=True)).strip()
        return Generation(text, length, Status.OK if length < len(tokens) else Status.TRUNCATED)


def stored_generation(stored: Json) -> Generation:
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
