"""Labelling texts by a codebook: a language model picks one of a question's answers for each."""

import math
from collections.abc import Sequence

import pandas as pd

from undertone.annotation.rating import field_values, fill
from undertone.models.interface import Choice, LanguageModel

YES, NO = "yes", "no"


def label_texts(
    model: LanguageModel,
    template: str,
    texts: pd.DataFrame,
    *,
    options: Sequence[str] = (YES, NO),
    positive: str = YES,
) -> pd.DataFrame:
    """Ask a model one question of a codebook about each text.

    Args:
        model: The labeller.
        template: The prompt, whose fields are columns of `texts`.
        texts: A row for each text.
        options: The answers that the model chooses from.
        positive: The option whose probability is the confidence.

    Returns:
        `label`, `confidence` and `status`, with the index of `texts`. The confidence is not
        calibrated, and is 0 or 1 for a model that gives no probabilities. Where the model gave no
        answer, the first two are null and `status` says why.
    """
    choices = model.choose(fill(template, field_values(template, texts)), options)
    rows = [(choice.option, _confidence(choice, positive), choice.status) for choice in choices]
    table = pd.DataFrame(rows, texts.index, ["label", "confidence", "status"])
    return table.astype({"label": "str", "confidence": float, "status": "str"})


def _confidence(choice: Choice, option: str) -> float:
    if choice.option is None:
        return math.nan
    return choice.probabilities[option] if choice.probabilities else float(choice.option == option)
