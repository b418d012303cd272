"""The one interface to every language model: a list in, and a list out in the same order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.status import Status


@dataclass(frozen=True)
class Prompt:
    """What a model is asked.

    Attributes:
        user: The user's turn of a chat.
        system: The system text before it, if any.
        about: The parts of `user` that the answer is about, such as a post. A model that cannot
            read one of them gives no answer.
        premise: What an entailment model reads in place of the chat, such as the post alone.
        hypotheses: For an entailment model, the statement that each option stands for, in the
            options' order. Two options may have only one, which stands for the first.
    """

    user: str
    system: str | None = None
    about: tuple[str, ...] = field(default=(), compare=False)
    premise: str = ""
    hypotheses: tuple[str, ...] = ()


def pairs_of(prompt: Prompt, options: Sequence[str], name: str) -> list[dict[str, Any]]:
    """List the calls with which the entailment model called `name` answers a prompt."""
    if not prompt.hypotheses:
        raise InputError(refusal(name))
    if (count := len(prompt.hypotheses)) != len(options) and (count, len(options)) != (1, 2):
        raise ValueError(f"a prompt has {count} hypotheses for {len(options)} options")
    return [{"premise": prompt.premise, "hypothesis": one} for one in prompt.hypotheses]


def refusal(name: str) -> str:
    """Word the error of an entailment model that is asked what only a writing model can answer."""
    return (
        f"'{name}' is an entailment model, which can only say whether a text supports a statement. "
        "This needs a model that reads instructions and writes text, such as flan-t5-base."
    )


@dataclass(frozen=True)
class Decoding:
    """How to generate.

    Attributes:
        max_new_tokens: The cap on a reply's length.
        temperature: 0 is greedy decoding.
        sample: The index of the draw. Each index of a prompt is a draw, and a call, of its own.
        keep_cut: Whether a reply that reaches its cap keeps its text. Use it for notes, and never
            for an answer.
    """

    max_new_tokens: int
    temperature: float = 0.0
    sample: int = 0
    keep_cut: bool = False


@dataclass(frozen=True)
class Generation:
    """A generated reply.

    Attributes:
        text: The reply, or None if there is none. One that reached its cap is None too, unless
            `Decoding.keep_cut` is set.
        tokens: Its length in tokens, where that is known.
        status: `ok`, or why the text is null or cut, such as `truncated`.
    """

    text: str | None
    tokens: int | None
    status: Status

    @property
    def is_null(self) -> bool:
        """Whether there is no text."""
        return self.text is None


@dataclass(frozen=True)
class Choice:
    """A choice among options.

    Attributes:
        option: The chosen one, or None if the model gave none.
        probabilities: Each option's probability, summing to 1, or None if the model has none.
        status: `ok`, or why the option is null.
        log_odds: From an entailment model, each option's own log-odds of being entailed, which
            the other options do not affect.
    """

    option: str | None
    probabilities: Mapping[str, float] | None
    status: Status
    log_odds: Mapping[str, float] | None = None

    @property
    def is_null(self) -> bool:
        """Whether no option was chosen."""
        return self.option is None


class LoadedModel(Protocol):
    """Any model that a job has loaded, with its catalogue entry, `spec`."""

    spec: Model

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model: its id, revision, dtype and so on."""


class LanguageModel(LoadedModel, Protocol):
    """A local or hosted language model. A prompt that it cannot answer gets a null answer."""

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Write a reply to each prompt."""

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Choose one of the options for each prompt."""
