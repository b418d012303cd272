"""A number with its 95% interval."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """NaN stands for what could not be estimated, and is stored as null."""

    value: float
    ci_low: float
    ci_high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def percentile_interval(value: float, draws: ArrayLike) -> Estimate:
    """The central 95% of the draws in which the statistic is defined."""
    defined = np.asarray(draws)[np.isfinite(draws)]
    if not defined.size:
        return Estimate(value, math.nan, math.nan)
    low, high = np.quantile(defined, [0.025, 0.975])
    return Estimate(value, float(low), float(high))
