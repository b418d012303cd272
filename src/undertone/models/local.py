"""A language model that runs in this process, causal or encoder-decoder."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from transformers import LogitsProcessor, LogitsProcessorList

from undertone.errors import InputError
from undertone.models.batching import Tokens, pad, sorted_batches, with_positions
from undertone.models.chat import ChatFormat
from undertone.models.interface import Choice, Decoding, Generation, Prompt
from undertone.models.loading import describe, load_network
from undertone.models.settings import Model
from undertone.status import Status

Batch = dict[str, torch.Tensor]


class LocalModel:
    def __init__(self, spec: Model, batch_size: int = 16) -> None:
        self.spec = spec
        self.batch_size = batch_size
        self.network: Any
        self.network, self.tokenizer = load_network(spec)
        self.chat = ChatFormat(self.tokenizer)
        self.is_causal = not self.network.config.is_encoder_decoder
        declared = self.tokenizer.model_max_length
        config = self.network.config.get_text_config()
        self.context = min(declared, getattr(config, "max_position_embeddings", declared))

    def record(self) -> dict[str, Any]:
        return describe(self.spec, self.network, self.batch_size)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        return self._generate(prompts, decoding, lambda rows: nullcontext())

    @torch.inference_mode()
    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Compare the options' probabilities as the start of the reply, capitalised or not."""
        spellings = self._spell(options)
        room = max(len(tokens) for _, tokens in spellings)
        choices = [Choice(None, None, Status.TOO_LONG)] * len(prompts)
        for rows, batch in self._batches(prompts, room, "choosing"):
            scores = self._log_likelihoods(batch, [tokens for _, tokens in spellings])
            owners = torch.tensor([option for option, _ in spellings])
            by_option = [scores[:, owners == n].logsumexp(dim=1) for n in range(len(options))]
            for row, shares in zip(rows, torch.stack(by_option, 1).softmax(dim=1), strict=True):
                choices[row] = _choice(options, shares)
        return choices

    def _batches(
        self, prompts: Sequence[Prompt], room: int, verb: str
    ) -> Iterator[tuple[list[int], Batch]]:
        """Rows and their padded tokens, without prompts that leave no `room` for the reply."""
        encoded = [self.chat.encode(prompt) for prompt in prompts]
        limit = self.context - room if self.is_causal else self.context
        lengths = {row: len(tokens) for row, tokens in enumerate(encoded) if len(tokens) <= limit}
        pad_id = self.network.generation_config.pad_token_id
        for rows in sorted_batches(lengths, self.batch_size, f"{self.spec.name} {verb}"):
            tokens = [encoded[row] for row in rows]
            yield rows, pad(tokens, pad_id, self.is_causal, self.network.device)

    @torch.inference_mode()
    def _generate(
        self,
        prompts: Sequence[Prompt],
        decoding: Decoding,
        intervene: Callable[[list[int]], AbstractContextManager[None]],
    ) -> list[Generation]:
        replies = [Generation(None, None, Status.TOO_LONG)] * len(prompts)
        for rows, batch in self._batches(prompts, decoding.max_new_tokens, "generating"):
            watch = _FiniteWatch()
            with intervene(rows):
                output = self.network.generate(
                    **batch,
                    max_new_tokens=decoding.max_new_tokens,
                    logits_processor=LogitsProcessorList([watch]),
                )
            start = batch["input_ids"].shape[1] if self.is_causal else 1
            finite = torch.stack(watch.steps, dim=1).tolist()
            for row, tokens, sound in zip(rows, output[:, start:].tolist(), finite, strict=True):
                replies[row] = self._reply(tokens, sound)
        return replies

    def _reply(self, tokens: list[int], finite: list[bool]) -> Generation:
        stops = self.network.generation_config.eos_token_id
        stops = stops if isinstance(stops, list) else [stops]
        length = next((n for n, token in enumerate(tokens) if token in stops), len(tokens))
        if not all(finite[: length + 1]):
            return Generation(None, None, Status.NOT_FINITE)
        text = str(self.tokenizer.decode(tokens[:length], skip_special_tokens=True)).strip()
        return Generation(text, length, Status.OK if length < len(tokens) else Status.TRUNCATED)

    def _spell(self, options: Sequence[str]) -> list[tuple[int, Tokens]]:
        """Each distinct way to write an option, as its index and its tokens."""
        spellings = {
            (index, tuple(self.tokenizer.encode(text, add_special_tokens=False)))
            for index, option in enumerate(options)
            for text in (option, option.capitalize())
        }
        for index, tokens in spellings:
            for other, longer in spellings:
                if index != other and longer[: len(tokens)] == tokens:
                    raise InputError(
                        f"'{self.spec.name}' cannot tell the option '{options[index]}' from the "
                        f"start of '{options[other]}'. Reword one of them."
                    )
        return sorted(spellings)

    def _log_likelihoods(self, batch: Batch, endings: Sequence[Tokens]) -> torch.Tensor:
        """(rows, endings). Endings that differ only in their last token share a forward pass."""
        by_stem: dict[Tokens, list[int]] = defaultdict(list)
        for column, ending in enumerate(endings):
            by_stem[tuple(ending[:-1])].append(column)
        next_logits = self._after_prompt(batch) if self.is_causal else self._after_encoder(batch)
        scores = torch.empty(len(batch["input_ids"]), len(endings), dtype=torch.float64)
        for stem, columns in by_stem.items():
            log_probabilities = next_logits(stem).float().log_softmax(dim=-1)
            for column in columns:
                ending = list(endings[column])
                picked = log_probabilities[:, list(range(len(ending))), ending]
                scores[:, column] = picked.sum(dim=1).cpu()
        return scores

    def _after_prompt(self, batch: Batch) -> Callable[[Tokens], torch.Tensor]:
        def next_logits(stem: Tokens) -> torch.Tensor:
            ids, mask = batch["input_ids"], batch["attention_mask"]
            tail = ids.new_tensor(stem).expand(len(ids), -1)
            longer = {
                "input_ids": torch.cat([ids, tail], dim=1),
                "attention_mask": torch.cat([mask, torch.ones_like(tail)], dim=1),
            }
            kept = len(stem) + 1
            output = self.network(**with_positions(longer), logits_to_keep=kept, use_cache=False)
            logits: torch.Tensor = output.logits[:, -kept:]
            return logits

        return next_logits

    def _after_encoder(self, batch: Batch) -> Callable[[Tokens], torch.Tensor]:
        encoded = self.network.get_encoder()(**batch)
        mask = batch["attention_mask"]

        def next_logits(stem: Tokens) -> torch.Tensor:
            start = [self.network.generation_config.decoder_start_token_id, *stem]
            logits: torch.Tensor = self.network(
                encoder_outputs=encoded,
                attention_mask=mask,
                decoder_input_ids=mask.new_tensor(start).expand(len(mask), -1),
                use_cache=False,
            ).logits
            return logits

        return next_logits


class _FiniteWatch(LogitsProcessor):
    """Notes the rows whose logits are NaN, where argmax would pick a token all the same."""

    def __init__(self) -> None:
        self.steps: list[torch.Tensor] = []

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        self.steps.append(scores.amax(dim=-1).isfinite())
        return scores


def _choice(options: Sequence[str], shares: torch.Tensor) -> Choice:
    if not shares.isfinite().all():
        return Choice(None, None, Status.NOT_FINITE)
    probabilities = dict(zip(options, shares.tolist(), strict=True))
    return Choice(options[int(shares.argmax())], probabilities, Status.OK)
