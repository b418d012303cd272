"""A stand-in for a model, which counts the calls that it would get and makes none."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from undertone.errors import InputError
from undertone.models.cache import CallCache, Json, canonical, digest
from undertone.models.catalogue import Model
from undertone.models.config import is_entailment
from undertone.models.hosted.requests import identity, shown_text, to_choose, to_generate
from undertone.models.interface import Choice, Decoding, Generation, Prompt, pairs_of, refusal
from undertone.status import Status

# Byte-pair tokenizers give about one token to each of these: a short word or a piece of a long one,
# a few capitals, a few digits, and one or two other characters.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@\[-`{-~]{1,2}|\n+|\S")
PAIR_TOKENS = 3  # the marks around a premise and a hypothesis
CHOICE_TOKENS = 8  # an option, with the JSON around it
_SLOT = uuid4().hex  # stands for the user's turn in a request, and is in no other text
Request = Callable[[Prompt], Json]


def estimate_tokens(text: str, spec: Model) -> int:
    """Estimate a request's input tokens without the tokenizer, which a provider may not publish."""
    return round(_pieces(text) * spec.token_scale) + spec.token_overhead


def _pieces(text: str) -> int:
    """Count the matches of `_PIECE` by line, since most lines of a run's prompts come many times.

    No piece spans two lines. A line is counted with the line breaks before it, which the first
    does not have.
    """
    lines = text.split("\n")
    return sum(map(_with_break, lines)) - bool(lines[0]) + text.endswith("\n")


@lru_cache(maxsize=2**17)
def _with_break(line: str) -> int:
    return len(_PIECE.findall(line)) + bool(line)


class DryRunModel:
    """A `LanguageModel` that counts the distinct calls that it gets, and makes none.

    A role's own code runs on it, so the estimate cannot drift from what the role sends.
    """

    def __init__(self, spec: Model) -> None:
        entails = {"entailment": True, "rates_by": "yes_no"} if is_entailment(spec) else {}
        self.spec = spec.model_copy(update=entails)
        self._calls: dict[str, tuple[int, int]] = {}  # input and output tokens, by key
        self._read = 0.0  # tokens of the passes that are no calls

    @property
    def calls(self) -> int:
        """How many distinct calls it has got."""
        return len(self._calls)

    def read(self, texts: Iterable[str], passes: float = 1) -> None:
        """Count `passes` over `texts` that are no calls, as for embeddings. Training is three."""
        self._read += passes * sum(estimate_tokens(text, self.spec) for text in texts)

    def tokens(self) -> tuple[float, int]:
        """Return how many tokens it would read in all, and how many it could write."""
        calls = self._calls.values()
        return self._read + sum(read for read, _ in calls), sum(written for _, written in calls)

    def record(self) -> dict[str, Any]:
        """Return the model's id, which is all that is known of a model that is not loaded."""
        return {"id": self.spec.id}

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Count the calls, and reply with placeholders that all differ and reach the cap."""
        if self.spec.entailment:
            raise InputError(refusal(self.spec.name))
        cap = decoding.max_new_tokens
        keys = self._count(prompts, lambda prompt: to_generate(self.spec, prompt, decoding), cap)
        # Ten digits are five tokens. The rest has its own line, as equal lines are counted once.
        rest = "\n" + " word" * (cap - 6) if cap > 6 else " word" * (cap - 5)
        return [Generation(f"{int(key[:8], 16):010}{rest}", cap, Status.OK) for key in keys]

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Count the calls, and choose the first option."""
        if self.spec.entailment:
            for pair in (
                p for prompt in prompts for p in pairs_of(prompt, options, self.spec.name)
            ):
                self._calls[digest(pair)] = sum(map(_pieces, pair.values())) + PAIR_TOKENS, 0
            return [Choice(options[0], None, Status.OK, dict.fromkeys(options, 0.0))] * len(prompts)
        output_tokens = CHOICE_TOKENS if self.spec.host else 0
        self._count(prompts, lambda prompt: to_choose(self.spec, prompt, options), output_tokens)
        return [Choice(options[0], None, Status.OK)] * len(prompts)

    def forecast(self, cache_dir: Path) -> Json:
        """Add up the calls that are still to be made, as a row of `FORECAST` without its study.

        A local model's cache is known only once the model is loaded, so its `cached` is None.
        """
        host = self.spec.host
        stored = CallCache(cache_dir, identity(self.spec)).stored(self._calls) if host else ()
        left = [call for key, call in self._calls.items() if key not in stored]
        tokens = {
            "input_tokens": sum(tokens for tokens, _ in left),
            "output_tokens": sum(tokens for _, tokens in left),
        }
        return {
            "model": self.spec.name,
            "provider": self.spec.provider,
            "calls": len(left),
            "cached": len(stored) if host else None,
            **tokens,
            "dollars": self.spec.dollars(**tokens),
            "price_date": self.spec.price and self.spec.price.date.isoformat(),
        }

    def _count(self, prompts: Sequence[Prompt], request: Request, output_tokens: int) -> list[str]:
        keys = []
        for key, text in self._keys_and_texts(prompts, request):
            if key not in self._calls:
                self._calls[key] = estimate_tokens(text, self.spec), output_tokens
            keys.append(key)
        return keys

    def _keys_and_texts(
        self, prompts: Sequence[Prompt], request: Request
    ) -> Iterator[tuple[str, str]]:
        """Yield each prompt's key in the call cache, and the text that the model would be shown.

        The requests differ only in the prompt, so one is built and each user's turn put into it.
        """

        @cache
        def around_turn(system: str | None) -> list[str]:
            built = request(prompt := Prompt(_SLOT, system))
            return [*canonical(built).split(_SLOT), *self._shown(prompt, built).split(_SLOT)]

        for prompt in prompts:
            if (turn := prompt.user) and turn == turn.strip():
                start, end, before, after = around_turn(prompt.system)
                as_json = f"{start}{json.dumps(turn)[1:-1]}{end}"
                yield hashlib.sha256(as_json.encode()).hexdigest(), f"{before}{turn}{after}"
            else:  # a request may strip such a turn
                yield digest(built := request(prompt)), self._shown(prompt, built)

    def _shown(self, prompt: Prompt, request: Json) -> str:
        if self.spec.host:
            return shown_text(request["body"])
        return f"{prompt.system or ''} {prompt.user}"


class DryRunModels(dict[str, DryRunModel]):
    """A study's `DryRunModel`s by name, made at first use: one for all of a model's roles.

    `other_operations` is the arithmetic of work that needs no model of the catalogue.
    """

    def __init__(self, catalogue: Callable[[str], Model]) -> None:
        self.catalogue = catalogue
        self.other_operations = 0.0

    def __missing__(self, name: str) -> DryRunModel:
        return self.setdefault(name, DryRunModel(self.catalogue(name)))
