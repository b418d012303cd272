"""The uncertainty that comes from fitting a model: from its seed, or from its training data."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from undertone.stats.estimate import Estimate


def widen_for_seeds(estimate: Estimate, seed_values: ArrayLike) -> Estimate:
    """Widen an interval by Student's t interval over training seeds, added in quadrature.

    Resampling the seeds would not do: three of them give an interval that covers 3 times in 4.

    Args:
        estimate: The estimate, with an interval that allows for the test data alone.
        seed_values: The statistic under each seed.

    Returns:
        The same value with a wider interval. One seed adds nothing.
    """
    values = np.asarray(seed_values, dtype=float)
    if len(values) < 2:
        return estimate
    extra = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return _widened(estimate, extra)


def widen_for_refits(estimate: Estimate, scores: ArrayLike) -> Estimate:
    """Widen the interval of one fit's mean score by how much it depends on the training data.

    Student's t interval of a refit's mean is added in quadrature. The part of it that the noise of
    single scores explains is taken out, because the interval has that already.

    Args:
        estimate: The estimate, with an interval that allows for the test units alone.
        scores: Shape (test units, refits), where each refit is to a bootstrap resample of the
            training data. A unit with a missing score is left out.

    Returns:
        The same value with a wider interval. Fewer than two units or refits add nothing.
    """
    table = np.asarray(scores, dtype=float)
    table = table[~np.isnan(table).any(axis=1)]
    units, refits = table.shape
    if min(units, refits) < 2:
        return estimate
    within_units = table - table.mean(axis=1, keepdims=True)
    effects = within_units.mean(axis=0)
    noise = ((within_units - effects) ** 2).sum() / ((units - 1) * (refits - 1))
    whole = stdtrit(refits - 1, 0.975) ** 2 * effects.var(ddof=1)
    return _widened(estimate, math.sqrt(max(0, whole - ndtri(0.975) ** 2 * noise / units)))


def _widened(estimate: Estimate, extra: float) -> Estimate:
    value, low, high = estimate
    return Estimate(
        value, value - math.hypot(value - low, extra), value + math.hypot(high - value, extra)
    )
