"""Predicting stance."""

import pandas as pd

from undertone.models.interface import LanguageModel
from undertone.models.rating import fill
from undertone.resources import load_prompts


def zero_shot(model: LanguageModel, items: pd.DataFrame) -> pd.DataFrame:
    """The predictor is given the target and the text alone."""
    prompt = load_prompts("stance/prompts/zero_shot.yaml")
    labels = {answer: label for label, answer in prompt["answers"].items()}
    questions = fill(prompt["template"], items[["target", "text"]].to_dict("records"))
    choices = model.choose(questions, list(labels))
    return pd.DataFrame(
        {
            "item_id": items.item_id.to_numpy(),
            "model": model.spec.name,
            "method": "zero_shot",
            "label": [None if c.option is None else labels[c.option] for c in choices],
            "status": [choice.status for choice in choices],
        }
    )
