"""Rating on a scale, in the way that the model can manage.

A capable model names a level. A small one gives noise when asked for a digit, but carries signal
in the probability of "yes", which is stretched over the same scale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from undertone.models.interface import Choice, LanguageModel, Prompt
from undertone.status import Status


@dataclass(frozen=True)
class Rubric:
    """One quality's two read-outs, as templates with `{field}` slots."""

    low: int
    high: int
    scale: str
    yes_no: str
    yes_means: Literal["low", "high"] = "high"


@dataclass(frozen=True)
class Rating:
    score: float | None
    status: Status


def rate(model: LanguageModel, rubric: Rubric, items: Sequence[Mapping[str, str]]) -> list[Rating]:
    """Rate each item in a call of its own. An item holds the values of the templates' fields."""
    return rate_each(model, [rubric], items)[0]


def rate_each(
    model: LanguageModel, rubrics: Sequence[Rubric], items: Sequence[Mapping[str, str]]
) -> list[list[Rating]]:
    """A list for each rubric. Yes-or-no questions go together, so that they share their item."""
    if model.spec.rates_by == "scale":
        return [_on_the_scale(model, rubric, items) for rubric in rubrics]
    prompts = [prompt for rubric in rubrics for prompt in fill(rubric.yes_no, items)]
    choices = iter(model.choose(prompts, ["yes", "no"]))
    return [[_stretched(next(choices), rubric) for _ in items] for rubric in rubrics]


def fill(template: str, items: Sequence[Mapping[str, str]]) -> list[Prompt]:
    """A prompt for each item. Braces in an item's own text stay text."""
    return [Prompt(template.format_map(item).strip()) for item in items]


def _on_the_scale(
    model: LanguageModel, rubric: Rubric, items: Sequence[Mapping[str, str]]
) -> list[Rating]:
    levels = [str(level) for level in range(rubric.low, rubric.high + 1)]
    return [_named_level(c) for c in model.choose(fill(rubric.scale, items), levels)]


def _named_level(choice: Choice) -> Rating:
    return Rating(None if choice.option is None else float(choice.option), choice.status)


def _stretched(choice: Choice, rubric: Rubric) -> Rating:
    if choice.option is None:
        return Rating(None, choice.status)
    high_answer = "yes" if rubric.yes_means == "high" else "no"
    if choice.probabilities is None:
        share = float(choice.option == high_answer)
    else:
        share = choice.probabilities[high_answer]
    return Rating(rubric.low + (rubric.high - rubric.low) * share, choice.status)
