"""Every language-model call of the study, for the estimate."""

import pandas as pd

from undertone.models.rehearsal import Cast
from undertone.stance.prediction import zero_shot
from undertone.stance.rating import rate_items
from undertone.stance.settings import StanceSettings


def rehearse(cast: Cast, settings: StanceSettings, items: pd.DataFrame) -> None:
    rate_items(cast[settings.rater], items)
    for name in settings.predictors:
        zero_shot(cast[name], items)
