"""Makes a language model the judge of replies."""

from collections.abc import Collection

from undertone.annotation.rating import Rubric, rate
from undertone.models.interface import LanguageModel
from undertone.papers.empathy.facets import FACETS
from undertone.papers.empathy.instruments import JUDGE_SCALE, Instrument
from undertone.questions.concept.inputs import Concept
from undertone.questions.concept.judging import rate_concept
from undertone.resources import load_prompts

WORDINGS = ("papers/empathy/prompts/judge.yaml", "papers/empathy/prompts/judge_parallel.yaml")


def judge(model: LanguageModel, position: int) -> Instrument:
    """Make a judge of the two facets of empathy.

    Args:
        model: The language model.
        position: Its place among the judges. They take the rubric's two wordings in turn, so that
            their agreement does not come from a shared phrase.

    Returns:
        An instrument that scores from 1 to 7.
    """
    rubrics = load_prompts(WORDINGS[position % len(WORDINGS)])
    return lambda facet, texts: rate(
        model, Rubric(*JUDGE_SCALE, **rubrics[facet]), texts.to_dict("records")
    )


def concept_judge(model: LanguageModel, description: str | None) -> Instrument:
    """Make a judge of a user's concept, with a rubric from its name and description.

    Args:
        model: The language model.
        description: The user's description of the concept, if there is one.

    Returns:
        An instrument that scores from 1 to 7, and takes the concept's name as its facet.
    """
    return lambda facet, texts: rate_concept(model, Concept(facet, description), texts)


def judge_of(
    model: LanguageModel, position: int, facets: Collection[str], description: str | None
) -> Instrument:
    """Make the judge that fits a run: of empathy, or of the user's concept.

    Args:
        model: The language model.
        position: As for `judge`.
        facets: The run's facets.
        description: As for `concept_judge`.

    Returns:
        The instrument.
    """
    return (
        judge(model, position) if set(facets) == set(FACETS) else concept_judge(model, description)
    )
