"""A point estimate with its 95% confidence interval."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A value and its 95% interval. What could not be estimated is NaN, and is stored as null."""

    value: float
    ci_low: float
    ci_high: float

    @classmethod
    def of(cls, row: Any) -> "Estimate":
        """Read an estimate from a table's row, which has columns of the same names."""
        return cls(row.value, row.ci_low, row.ci_high)


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def least(*estimates: Estimate) -> Estimate:
    """Estimate the least of several quantities, for a claim that needs each to be high.

    It has the least value and the least of each end. The lower end exceeds a threshold only if
    every one's does, so it needs no correction for their number or their correlation. A NaN in any
    makes its part NaN.
    """
    return Estimate(*map(float, np.min(estimates, axis=0)))


def percentile_interval(value: float, draws: ArrayLike) -> Estimate:
    """Give a value the central 95% of the finite draws, or no interval if none is finite."""
    defined = np.asarray(draws)[np.isfinite(draws)]
    if not defined.size:
        return Estimate(value, math.nan, math.nan)
    low, high = np.quantile(defined, [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def simultaneous(estimate: Estimate, tests: int) -> Estimate:
    """Widen an interval by Bonferroni's rule, so that so many `tests` are all covered at 95%."""
    factor = NormalDist().inv_cdf(1 - 0.025 / tests) / NormalDist().inv_cdf(0.975)
    value, low, high = estimate
    return Estimate(value, value - factor * (value - low), value + factor * (high - value))


def signed(estimate: Estimate, sign: float) -> Estimate:
    """Turn an estimate into that of the opposite quantity, if the sign is negative."""
    value, low, high = estimate
    return Estimate(-value, -high, -low) if sign < 0 else estimate
