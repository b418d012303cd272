"""Rate texts on a scale, in the way that the model can manage.

A capable model names a level. A small one gives noise when asked for a digit, but carries signal in
the probability of "yes", which is rescaled to the same range. For an entailment model, "yes" is
that the text supports a statement.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from undertone.models.interface import Choice, LanguageModel, Prompt
from undertone.status import Status

# The fields without which an answer means nothing. Others, such as a parent post, only help.
SUBJECTS = ("text", "reply", "target", "definition")


@dataclass(frozen=True)
class Rubric:
    """The three ways to ask for one quality, as templates with `{field}` slots.

    Attributes:
        low: The scale's lowest level.
        high: Its highest level.
        scale: The prompt that asks for a level.
        yes_no: The yes-or-no question for a small model.
        yes_means: The end of the scale that "yes" stands for.
        premise: What an entailment model reads.
        hypothesis: The statement that "yes" stands for. Without one, such a model is refused.
    """

    low: int
    high: int
    scale: str
    yes_no: str
    yes_means: Literal["low", "high"] = "high"
    premise: str = "{text}"
    hypothesis: str = ""


@dataclass(frozen=True)
class Rating:
    """A score on a rubric's scale, or None, with the status that says why."""

    score: float | None
    status: Status


def rate(model: LanguageModel, rubric: Rubric, items: Sequence[Mapping[str, str]]) -> list[Rating]:
    """Rate each item, which holds the values of the templates' fields, in a call of its own.

    The `rates_by` of the model's entry says which of the rubric's prompts it gets.
    """
    return rate_each(model, [rubric], items)[0]


def rate_each(
    model: LanguageModel, rubrics: Sequence[Rubric], items: Sequence[Mapping[str, str]]
) -> list[list[Rating]]:
    """Rate each item on several rubrics, and give a list of ratings for each rubric.

    The yes-or-no questions are asked together, so that a local model reads an item's text once.
    """
    if model.spec.rates_by == "scale":
        return [_rate_by_level(model, rubric, items) for rubric in rubrics]
    prompts = [prompt for rubric in rubrics for prompt in _yes_or_no(rubric, items)]
    choices = iter(model.choose(prompts, ["yes", "no"]))
    return [[_rescaled(next(choices), rubric) for _ in items] for rubric in rubrics]


def fill(
    template: str,
    items: Sequence[Mapping[str, str]],
    premise: str = "",
    hypotheses: Sequence[str] = (),
) -> list[Prompt]:
    """Make a prompt of a template for each item. Braces in an item's own text stay text.

    `premise` and `hypotheses` are templates too, of what an entailment model reads instead.
    """
    about = [name for name in SUBJECTS if f"{{{name}}}" in template.replace("{{", "")]
    return [
        Prompt(
            template.format_map(item).strip(),
            about=tuple(str(item[name]) for name in about),
            premise=premise.format_map(item).strip(),
            hypotheses=tuple(one.format_map(item).strip() for one in hypotheses),
        )
        for item in items
    ]


def field_values(template: str, table: pd.DataFrame) -> list[dict[str, Any]]:
    """List a table's rows for `fill`, with only the columns that the template names.

    On a wide table, it is many times faster than `table.to_dict("records")`.
    """
    names = [name for name in table if re.search(rf"{{{re.escape(str(name))}\W", template)]
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for name in names:
        for row, value in zip(rows, table[name].tolist(), strict=True):
            row[name] = value
    return rows


def _yes_or_no(rubric: Rubric, items: Sequence[Mapping[str, str]]) -> list[Prompt]:
    if not rubric.hypothesis:
        return fill(rubric.yes_no, items)
    return fill(rubric.yes_no, items, rubric.premise, [rubric.hypothesis])


def _rate_by_level(
    model: LanguageModel, rubric: Rubric, items: Sequence[Mapping[str, str]]
) -> list[Rating]:
    levels = [str(level) for level in range(rubric.low, rubric.high + 1)]
    return [_named_level(c) for c in model.choose(fill(rubric.scale, items), levels)]


def _named_level(choice: Choice) -> Rating:
    return Rating(None if choice.option is None else float(choice.option), choice.status)


def _rescaled(choice: Choice, rubric: Rubric) -> Rating:
    if choice.option is None:
        return Rating(None, choice.status)
    high_answer = "yes" if rubric.yes_means == "high" else "no"
    if choice.probabilities is None:
        share = float(choice.option == high_answer)
    else:
        share = choice.probabilities[high_answer]
    return Rating(rubric.low + (rubric.high - rubric.low) * share, choice.status)
