"""A positive control: does an instrument separate two groups that are known to differ?"""

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.classification import auc, weighted_auc_within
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
    *,
    weights: np.ndarray | None = None,
) -> Estimate:
    """Estimate how well scores separate two groups that are known to differ.

    Args:
        scores: The instrument's score for each row.
        high: Whether each row is in the group that should score higher.
        bootstrap: Draws the confidence interval.
        clusters: The unit of each row that is resampled. By default it is the row.
        strata: Each row's stratum, if rows are to be compared only within one.
        weights: How many rows each one stands for, if it was drawn with unequal chances.

    Returns:
        The ROC AUC with its interval, which is unknown if a group has fewer than five rows.
    """
    flags = np.asarray(high, dtype=bool)
    if min(flags.sum(), (~flags).sum()) < MIN_PER_GROUP:
        return UNKNOWN
    if strata is None and weights is None:
        return bootstrap.statistic(auc, scores, flags, clusters=clusters)
    within = np.zeros(len(flags)) if strata is None else unit_codes(strata)
    given = np.asarray(scores, dtype=float), flags, within
    each = np.ones(len(flags)) if weights is None else weights
    units = np.arange(len(flags)) if clusters is None else clusters
    return bootstrap.weighted(lambda counts: [weighted_auc_within(*given, counts * each)], units)[0]


def paired_auc(gaps: ArrayLike, bootstrap: Bootstrap) -> Estimate:
    """Estimate how often a pair's high member outscores its low one, from the gaps between them.

    A tie counts as a half. With fewer than five pairs it is unknown.
    """
    wins = (np.sign(gaps) + 1) / 2
    return bootstrap.mean(wins) if len(wins) >= MIN_PER_GROUP else UNKNOWN
