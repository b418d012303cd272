"""A language model as the judge of replies."""

from collections.abc import Collection

import pandas as pd

from undertone.annotation.rating import Rating, Rubric, rate
from undertone.empathy.facets import FACETS
from undertone.empathy.instruments import JUDGE_SCALE, Instrument
from undertone.models.interface import LanguageModel
from undertone.resources import load_prompts

WORDINGS = ("empathy/prompts/judge.yaml", "empathy/prompts/judge_parallel.yaml")


def judge(model: LanguageModel, position: int) -> Instrument:
    """Judges take the two wordings in turn, so that their agreement is not a shared phrase's."""
    rubrics = load_prompts(WORDINGS[position % len(WORDINGS)])
    return lambda facet, texts: rate(
        model, Rubric(*JUDGE_SCALE, **rubrics[facet]), texts.to_dict("records")
    )


def concept_judge(model: LanguageModel, description: str | None) -> Instrument:
    """With a rubric that is made from a user's name for their concept, and description of it."""
    wording = load_prompts("empathy/prompts/concept.yaml")
    rubric = Rubric(*JUDGE_SCALE, wording["scale"], wording["yes_no"])

    def instrument(facet: str, texts: pd.DataFrame) -> list[Rating]:
        contexts = [text and wording["context"].format(message=text) for text in texts.message]
        shown = texts.assign(name=facet, description=description or "", context=contexts)
        return rate(model, rubric, shown.to_dict("records"))

    return instrument


def judge_of(
    model: LanguageModel, position: int, facets: Collection[str], description: str | None
) -> Instrument:
    return (
        judge(model, position) if set(facets) == set(FACETS) else concept_judge(model, description)
    )
