"""Compares a model's answers between the low and the high regime, on items that are alike.

Items whose gold label is 'none' tend to get a high SICI. So a plain comparison of the regimes finds
more 'none' and less 'against' in the high one, even for a model that SICI tells nothing about.
"""

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.errors import status_of
from undertone.papers.stance.analysis.outcomes import is_constant
from undertone.papers.stance.analysis.tables import CONTRASTS
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.shares import Resamples, interval

AGAINST_FALL, NONE_RISE, NONE_LEAD = "against_fall", "none_rise", "none_lead"


def regime_contrasts(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Measure how each model's use of 'against' and of 'none' differs between the regimes.

    Args:
        outcomes: The zero-shot outcomes, with their regimes.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        The table `CONTRASTS`.
    """
    table = []
    for model, rows in outcomes.groupby("model", sort=False):
        constant = is_constant(rows)
        for name, statistic in _statistics(rows, Resamples(rows.post_id, bootstrap)).items():
            table.append(
                (model, name, *interval(statistic), status_of(statistic, constant=constant))
            )
    return pd.DataFrame(table, columns=list(CONTRASTS.columns))


def _statistics(rows: pd.DataFrame, resamples: Resamples) -> dict[str, np.ndarray]:
    low, high = rows.regime == "low", rows.regime == "high"
    against, favor, none = (rows.predicted == label for label in ("against", "favor", "none"))
    likeliest_stance = np.maximum(resamples.share(against, high), resamples.share(favor, high))
    return {
        AGAINST_FALL: resamples.difference_within(against, low, high, rows.stratum),
        NONE_RISE: resamples.difference_within(none, high, low, rows.stratum),
        NONE_LEAD: resamples.share(none, high) - likeliest_stance,
    }
