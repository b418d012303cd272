"""The one interface to every language model: a list in, and a list out in the same order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from undertone.models.catalogue import Model
from undertone.status import Status


@dataclass(frozen=True)
class Prompt:
    user: str
    system: str | None = None


@dataclass(frozen=True)
class Decoding:
    """How to generate. Temperature 0 is greedy; each `sample` of a prompt is a draw of its own.

    `keep_cut` keeps the text of a reply that reaches its cap: for notes, and never for an answer.
    """

    max_new_tokens: int
    temperature: float = 0.0
    sample: int = 0
    keep_cut: bool = False


@dataclass(frozen=True)
class Generation:
    """A reply. One that reached its cap is `truncated`, and is null unless asked for."""

    text: str | None
    tokens: int | None
    status: Status

    @property
    def is_null(self) -> bool:
        return self.text is None


@dataclass(frozen=True)
class Choice:
    """The chosen option. `probabilities` sum to 1 over the options, where the model has them."""

    option: str | None
    probabilities: Mapping[str, float] | None
    status: Status

    @property
    def is_null(self) -> bool:
        return self.option is None


class LoadedModel(Protocol):
    spec: Model

    def record(self) -> dict[str, Any]:
        """What a table's metadata keeps of this model: its id, revision, dtype and so on."""


class LanguageModel(LoadedModel, Protocol):
    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]: ...

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]: ...
