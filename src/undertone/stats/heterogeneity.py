"""How much independent estimates differ, beyond their own errors."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import chndtr

from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.shares import NORMAL_95


def true_spread(estimates: Sequence[Estimate]) -> Estimate:
    """Estimate the standard deviation of several groups' true values, weighted by precision.

    The groups are fixed, and no sample of others. So Cochran's Q has a noncentral chi-squared
    distribution, which the interval inverts.

    Args:
        estimates: One for each group, with its 95% interval. Those without one are left out.

    Returns:
        The standard deviation, which is never negative. All is NaN with fewer than two groups.
    """
    known = np.array([row for row in estimates if row.ci_high > row.ci_low])
    if len(known) < 2:
        return UNKNOWN
    values, low, high = known.T
    weights, freedom = (2 * NORMAL_95 / (high - low)) ** 2, len(known) - 1
    q = weights @ (values - np.average(values, weights=weights)) ** 2

    def spread(quantile: float) -> float:
        if chndtr(q, freedom, 0) <= quantile:
            return 0.0
        most = (math.sqrt(q) + 2 * NORMAL_95) ** 2
        centrality = brentq(lambda nc: chndtr(q, freedom, nc) - quantile, 0, most)
        return math.sqrt(centrality / weights.sum())

    # Where the groups agree better than chance has them, the inverted interval shrinks to nothing.
    resolution = NORMAL_95 / math.sqrt(weights.sum())
    return Estimate(spread(0.5), spread(0.975), max(spread(0.025), resolution))
