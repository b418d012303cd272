"""A stand-in for a model, which counts the calls that it would get and makes none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from undertone.models.cache import CallCache, Json, digest
from undertone.models.catalogue import Model
from undertone.models.hosted.requests import identity, shown_text, to_choose, to_generate
from undertone.models.interface import Choice, Decoding, Generation, Prompt
from undertone.models.tokens import estimate_tokens
from undertone.status import Status

CHOICE_TOKENS = 8  # an option, with the JSON around it


@dataclass(frozen=True)
class _Call:
    input_tokens: int
    output_tokens: int


class DryRunModel:
    """A `LanguageModel` that counts the distinct calls to the entry `spec`, and makes none.

    A role's own code runs on it, so the estimate cannot drift from what the role sends.
    """

    def __init__(self, spec: Model) -> None:
        self.spec = spec
        self._calls: dict[str, _Call] = {}

    def record(self) -> dict[str, Any]:
        """Return the model's id, which is all that is known of a model that is not loaded."""
        return {"id": self.spec.id}

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Return placeholders for `prompts`, all different and as long as `decoding` allows."""
        cap, replies = decoding.max_new_tokens, []
        for prompt in prompts:
            key = self._count(prompt, to_generate(self.spec, prompt, decoding), cap)
            mark = f"{int(key[:8], 16):010}"  # five tokens
            replies.append(Generation(mark + " word" * (cap - 5), cap, Status.OK))
        return replies

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Return the first of `options` for each of `prompts`."""
        for prompt in prompts:
            request = to_choose(self.spec, prompt, options)
            self._count(prompt, request, CHOICE_TOKENS if self.spec.host else 0)
        return [Choice(options[0], None, Status.OK)] * len(prompts)

    def forecast(self, cache_dir: Path) -> Json:
        """Add up the calls that are still to be made.

        Args:
            cache_dir: The call cache, whose hosted calls are left out. A local model's cache is
                known only once the model is loaded, so its `cached` is None.

        Returns:
            A row of the table `FORECAST`, without its study.
        """
        host = self.spec.host
        stored = CallCache(cache_dir, identity(self.spec)).get(self._calls) if host else {}
        left = [call for key, call in self._calls.items() if key not in stored]
        tokens = {
            "input_tokens": sum(call.input_tokens for call in left),
            "output_tokens": sum(call.output_tokens for call in left),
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

    def _count(self, prompt: Prompt, request: Json, output_tokens: int) -> str:
        local_text = f"{prompt.system or ''} {prompt.user}"
        text = shown_text(request["body"]) if self.spec.host else local_text
        self._calls[key := digest(request)] = _Call(estimate_tokens(text, self.spec), output_tokens)
        return key


class DryRunModels(dict[str, DryRunModel]):
    """A study's `DryRunModel`s by name, made at first use: one for all of a model's roles.

    Args:
        catalogue: Looks a name's entry up.
    """

    def __init__(self, catalogue: Callable[[str], Model]) -> None:
        self.catalogue = catalogue

    def __missing__(self, name: str) -> DryRunModel:
        return self.setdefault(name, DryRunModel(self.catalogue(name)))
