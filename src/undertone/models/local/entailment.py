"""A model that says whether a premise entails a hypothesis. It can choose, but not write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import expit, softmax

from undertone.errors import InputError
from undertone.models.cache import Json
from undertone.models.calls import CallContext, Caller, Store
from undertone.models.catalogue import Model
from undertone.models.config import entailment_label
from undertone.models.interface import Choice, Decoding, Generation, Prompt, pairs_of, refusal
from undertone.models.local.batching import ensure_pad_token, most_positions, sorted_batches
from undertone.models.local.loading import Weights, describe, identity
from undertone.models.local.vocabulary import report_unreadable
from undertone.models.usage import UsageRecord
from undertone.status import Status

# On a CPU a batch of more tokens is no faster, and its attention scores outgrow the caches.
MOST_CPU_TOKENS = 1024
STORED_TOGETHER = 256  # pairs, so that the call cache does not get a file for each small batch


@dataclass(frozen=True)
class _Verdict:
    """The logits of the model's labels for one premise and one hypothesis."""

    status: Status
    logits: Sequence[float] = ()

    @property
    def is_null(self) -> bool:
        return self.status != Status.OK


class EntailmentModel:
    """A `LanguageModel` that reads a prompt's premise and hypotheses, and not its chat wording.

    Each pair of a premise and a hypothesis is a call of its own.
    """

    def __init__(
        self, spec: Model, batch_size: int, calls: CallContext | None, weights: Weights
    ) -> None:
        self.spec = spec.model_copy(update={"entailment": True, "rates_by": "yes_no"})
        self.batch_size, self.weights = batch_size, weights
        self.network, self.tokenizer = weights.network, weights.tokenizer
        if not weights.borrowed:
            ensure_pad_token(self.tokenizer)
        self.label = entailment_label(self.network.config.to_dict()) or 0
        cached_as = None if weights.borrowed else identity(spec, self.network)
        self.caller = Caller(spec.name, cached_as, calls)
        self.context = min(self.tokenizer.model_max_length, most_positions(self.network))

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network, self.batch_size, self.weights.borrowed)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Raise an `InputError`, as it cannot write."""
        raise InputError(refusal(self.spec.name))

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Choose the option whose hypothesis the premise entails most.

        A choice is `too_long` if a pair does not fit the context, and `unknown_tokens` if it is
        about a text that the model cannot read.
        """
        pairs = [pairs_of(prompt, options, self.spec.name) for prompt in prompts]
        texts = {text for prompt in prompts for text in prompt.about}
        unknown = report_unreadable(self.spec.name, self.tokenizer, texts)
        readable = [unknown.isdisjoint(prompt.about) for prompt in prompts]
        asked = [pair for own, ok in zip(pairs, readable, strict=True) if ok for pair in own]

        def send(missing: Mapping[str, int], store: Store) -> None:
            waiting: dict[str, Json] = {}
            for replies in self._replies({key: asked[row] for key, row in missing.items()}):
                waiting |= replies
                if len(waiting) >= STORED_TOGETHER:
                    store(waiting)
                    waiting = {}
            if waiting:
                store(waiting)

        with self.weights.inference():
            found = iter(self.caller.answers(asked, send, _stored_verdict))
        unread = Choice(None, None, Status.UNKNOWN_TOKENS)
        return [
            self._choice([next(found) for _ in own], options) if ok else unread
            for own, ok in zip(pairs, readable, strict=True)
        ]

    def _replies(self, pairs: Mapping[str, Json]) -> Iterator[dict[str, Json]]:
        """Yield the replies to pairs, by key, in batches of similar length."""
        keys = list(pairs)
        sides = ([pair[side] for pair in pairs.values()] for side in ("premise", "hypothesis"))
        # The spelling of a control token stays text, so that a post cannot end its own premise.
        encoded = self.tokenizer(*sides, split_special_tokens=True, verbose=False)
        lengths = dict(enumerate(map(len, encoded["input_ids"])))
        fitting = {row: length for row, length in lengths.items() if length <= self.context}
        yield {keys[row]: {"status": Status.TOO_LONG} for row in lengths if row not in fitting}
        most = MOST_CPU_TOKENS if self.network.device.type == "cpu" else None
        for rows in sorted_batches(fitting, self.batch_size, self.spec.name, most):
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            padded = self.tokenizer.pad(batch, padding_side="right", return_tensors="pt")
            logits = self.network(**padded.to(self.network.device)).logits.float().cpu()
            tokens = sum(lengths[row] for row in rows)
            self.caller.record_usage(UsageRecord(self.spec.name, len(rows), input_tokens=tokens))
            yield {keys[row]: _reply(own) for row, own in zip(rows, logits, strict=True)}

    def _choice(self, verdicts: Sequence[_Verdict], options: Sequence[str]) -> Choice:
        if null := next((verdict for verdict in verdicts if verdict.is_null), None):
            return Choice(None, None, null.status)
        logits = np.array([verdict.logits for verdict in verdicts])
        entailed = logits[:, self.label]
        # Against all other labels: a text that is neutral to a statement does not have its label.
        log_odds = entailed - np.logaddexp.reduce(np.delete(logits, self.label, axis=1), axis=1)
        if len(verdicts) < len(options):
            log_odds = np.array([log_odds[0], -log_odds[0]])
            shares = expit(log_odds)
        else:
            shares = softmax(entailed)
        probabilities, own = (
            dict(zip(options, x.tolist(), strict=True)) for x in (shares, log_odds)
        )
        return Choice(options[int(shares.argmax())], probabilities, Status.OK, own)


def _reply(logits: torch.Tensor) -> Json:
    if not logits.isfinite().all():
        return {"status": Status.NOT_FINITE}
    return {"status": Status.OK, "logits": logits.tolist()}


def _stored_verdict(stored: Json) -> _Verdict:
    return _Verdict(Status(stored["status"]), stored.get("logits", ()))
