"""A positive control: does an instrument separate two groups that are known to differ?"""

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.association import auc, auc_within
from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate

REFERENCE = "reference (model-labelled)"  # the name of a study's shipped reference set
# With fewer, noise often separates the groups perfectly, and every resample then agrees.
MIN_PER_GROUP = 5


def control_auc(
    scores: ArrayLike,
    high: ArrayLike,
    bootstrap: Bootstrap,
    clusters: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Estimate:
    flags = np.asarray(high, dtype=bool)
    if min(flags.sum(), (~flags).sum()) < MIN_PER_GROUP:
        return UNKNOWN
    if strata is None:
        return bootstrap.statistic(auc, scores, flags, clusters=clusters)
    numbers = np.asarray(scores, dtype=float)
    return bootstrap.statistic(auc_within, numbers, flags, unit_codes(strata), clusters=clusters)


def paired_auc(gaps: ArrayLike, bootstrap: Bootstrap) -> Estimate:
    """The share of pairs whose high member outscores its low one, by `gaps`. A tie is a half."""
    wins = (np.sign(gaps) + 1) / 2
    return bootstrap.mean(wins) if len(wins) >= MIN_PER_GROUP else UNKNOWN
