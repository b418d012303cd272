"""How far estimates differ between repeats: training seeds, training samples, or groups."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import chndtr, ndtri, stdtrit

from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.shares import NORMAL_95


def widen_for_seeds(estimate: Estimate, seed_values: ArrayLike) -> Estimate:
    """Widen an interval over test data by Student's t interval over seeds, added in quadrature.

    Resampling the seeds would not do: three of them give an interval that covers 3 times in 4. One
    seed adds nothing.
    """
    values = np.asarray(seed_values, dtype=float)
    if len(values) < 2:
        return estimate
    extra = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return _widened(estimate, extra)


def widen_for_refits(estimate: Estimate, scores: ArrayLike) -> Estimate:
    """Widen the interval of one fit's mean score by how much it depends on the training data.

    The scores have the shape (test units, refits), where each refit is to a bootstrap resample of
    the training data. A missing score is left out, and fewer than two units or refits add nothing.
    Student's t interval of a refit's mean is added in quadrature, less the part that the noise of
    single scores explains, which the interval has already.
    """
    table = np.ma.masked_invalid(np.asarray(scores, dtype=float))
    table = table[table.count(axis=1) > 1]
    table = table[:, table.count(axis=0) > 0]
    units, refits = table.shape
    if (freedom := table.count() - units - refits + 1) < 1 or not units:
        return estimate
    within_units = table - table.mean(axis=1, keepdims=True)
    effects = within_units.mean(axis=0)
    noise = ((within_units - effects) ** 2).sum() / freedom * np.mean(1 / table.count(axis=0))
    whole = stdtrit(refits - 1, 0.975) ** 2 * effects.var(ddof=1)
    return _widened(estimate, math.sqrt(max(0, whole - ndtri(0.975) ** 2 * noise)))


def _widened(estimate: Estimate, extra: float) -> Estimate:
    value, low, high = estimate
    return Estimate(
        value, value - math.hypot(value - low, extra), value + math.hypot(high - value, extra)
    )


def true_spread(estimates: Sequence[Estimate]) -> Estimate:
    """Estimate the standard deviation of several groups' true values, weighted by precision.

    The groups are fixed, and no sample of others. So Cochran's Q has a noncentral chi-squared
    distribution, which the interval inverts. A group without an interval is left out, and with
    fewer than two all is NaN.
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
