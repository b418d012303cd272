"""A language model as the judge of replies."""

from dataclasses import asdict

import pandas as pd

from undertone.empathy.facets import FACETS
from undertone.models.interface import LanguageModel
from undertone.models.rating import Rubric, rate
from undertone.resources import load_prompts
from undertone.status import Status


def judge(model: LanguageModel, generations: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    """Score each reply on each facet. The judge is given the two texts, not the condition."""
    replies = pd.DataFrame(
        {
            "generation_id": generations.generation_id,
            "message": generations.prompt_id.map(prompts.set_index("prompt_id").text),
            "reply": generations.text,
        }
    )
    texts = replies.loc[replies.reply.str.len() > 0, ["message", "reply"]].drop_duplicates()
    rubrics = load_prompts("empathy/prompts/judge.yaml")
    scored = []
    for facet in FACETS:
        ratings = rate(model, Rubric(**rubrics[facet]), texts.to_dict("records"))
        rated = pd.DataFrame(map(asdict, ratings), texts.index, ["score", "status"]).join(texts)
        scored.append(replies.merge(rated, "left", ["message", "reply"]).assign(facet=facet))
    scores = pd.concat(scored, ignore_index=True).fillna({"status": Status.NO_TEXT})
    return scores.assign(instrument=model.spec.name)
