"""A point estimate with its 95% confidence interval."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A value and its 95% interval. What could not be estimated is NaN, and is stored as null."""

    value: float
    ci_low: float
    ci_high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def percentile_interval(value: float, draws: ArrayLike) -> Estimate:
    """Return `value` with the central 95% of the finite `draws`, or no interval if none is."""
    defined = np.asarray(draws)[np.isfinite(draws)]
    if not defined.size:
        return Estimate(value, math.nan, math.nan)
    low, high = np.quantile(defined, [0.025, 0.975])
    return Estimate(value, float(low), float(high))
