"""A language model as the judge of replies."""

from undertone.empathy.instruments import JUDGE_SCALE, Instrument
from undertone.models.interface import LanguageModel
from undertone.models.rating import Rubric, rate
from undertone.resources import load_prompts

WORDINGS = ("empathy/prompts/judge.yaml", "empathy/prompts/judge_parallel.yaml")


def judge(model: LanguageModel, position: int) -> Instrument:
    """Judges take the two wordings in turn, so that their agreement is not a shared phrase's."""
    rubrics = load_prompts(WORDINGS[position % len(WORDINGS)])
    return lambda facet, texts: rate(
        model, Rubric(*JUDGE_SCALE, **rubrics[facet]), texts.to_dict("records")
    )
