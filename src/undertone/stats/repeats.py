"""The uncertainty that comes from training with few seeds."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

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
    value, low, high = estimate
    return Estimate(
        value, value - math.hypot(value - low, extra), value + math.hypot(high - value, extra)
    )
