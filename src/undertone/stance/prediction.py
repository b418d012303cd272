"""Zero-shot stance prediction."""

from collections.abc import Sequence

import pandas as pd

from undertone.annotation.rating import fill
from undertone.models.interface import LanguageModel, Prompt
from undertone.resources import load_prompts
from undertone.status import Status

BASELINE = "zero_shot"


def zero_shot(model: LanguageModel, items: pd.DataFrame) -> pd.DataFrame:
    """Return `model`'s zero-shot label for each of `items`, as rows of the table `PREDICTIONS`."""
    answers = pd.DataFrame(choose_stance(model, plain_prompts(items)), columns=["label", "status"])
    return answers.assign(
        item_id=items.item_id.to_numpy(),
        model=model.spec.name,
        method=BASELINE,
        family="baseline",
        cut_notes=0,
        cross_corpus=False,
    )


def plain_prompts(items: pd.DataFrame) -> list[Prompt]:
    """Return the zero-shot prompt for each of `items`. It shows only the target and the text."""
    template = load_prompts("stance/prompts/zero_shot.yaml")["template"]
    return fill(template, items[["target", "text"]].to_dict("records"))


def answer_words() -> dict[str, str]:
    """Return each label with the word that stands for it in a model's reply."""
    return dict(load_prompts("stance/prompts/zero_shot.yaml")["answers"])


def choose_stance(
    model: LanguageModel, prompts: Sequence[Prompt]
) -> list[tuple[str | None, Status]]:
    """Return the label that `model` picks for each of `prompts`, or None, with its status."""
    labels = {word: label for label, word in answer_words().items()}
    choices = model.choose(prompts, list(labels))
    return [(None if c.option is None else labels[c.option], c.status) for c in choices]
