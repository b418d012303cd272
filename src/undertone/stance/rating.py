"""Rating the seven dimensions."""

import numpy as np
import pandas as pd

from undertone.annotation.rating import Rubric, rate_each
from undertone.models.interface import LanguageModel
from undertone.resources import load_prompts
from undertone.stance.index import DIMENSIONS, sici
from undertone.status import Status


def rate_items(model: LanguageModel, items: pd.DataFrame) -> pd.DataFrame:
    """The rater is given the target and the text alone. The status is the first fault's, if any."""
    rubrics = load_prompts("stance/prompts/rubric.yaml")
    shown = items[["target", "text"]].to_dict("records")
    by_dimension = rate_each(model, [Rubric(**rubrics[name]) for name in DIMENSIONS], shown)
    by_item = list(zip(*by_dimension, strict=True))
    scores = np.array([[rating.score for rating in ratings] for ratings in by_item], dtype=float)
    return pd.DataFrame(scores, columns=list(DIMENSIONS)).assign(
        item_id=items.item_id.to_numpy(),
        rater=model.spec.name,
        sici=sici(scores),
        status=[next((r.status for r in rs if r.score is None), Status.OK) for rs in by_item],
    )
