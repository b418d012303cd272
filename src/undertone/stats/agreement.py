"""Agreement between raters. Ratings have the shape (units, raters), with NaN for a missing one."""

import math

import numpy as np
from scipy.stats import rankdata


def interval_alpha(ratings: np.ndarray) -> float:
    """Compute Krippendorff's α for an interval scale.

    It is computed from sums of squares. A coincidence matrix grows with the square of the number of
    distinct values, which for fractional scores is too slow to bootstrap.

    Args:
        ratings: Shape (units, raters). Units with fewer than two ratings are left out.

    Returns:
        α, or NaN where the remaining ratings do not vary.
    """
    units = _pairable(ratings)
    values = units[~np.isnan(units)]
    if not values.size or not np.ptp(values):
        return math.nan
    observed = np.average(np.nanvar(units, axis=1, ddof=1), weights=_counts(units))
    return float(1 - observed / values.var(ddof=1))


def ordinal_alpha(ratings: np.ndarray) -> float:
    """Return Krippendorff's ordinal α of `ratings`, which is the interval α of their mid-ranks."""
    units = _pairable(ratings)
    if not units.size:
        return math.nan
    return interval_alpha(rankdata(units, nan_policy="omit").reshape(units.shape))


def spearman_rho(x: np.ndarray, y: np.ndarray) -> float:
    """Return Spearman's ρ between `x` and `y`, or NaN if either is empty or constant."""
    varies = len(x) and np.ptp(x) and np.ptp(y)
    # scipy's spearmanr spends most of a resample's time on a p-value and on checks.
    return float(np.corrcoef(rankdata([x, y], axis=1))[1, 0]) if varies else math.nan


def _pairable(ratings: np.ndarray) -> np.ndarray:
    return np.asarray(ratings[_counts(ratings) >= 2], dtype=float)


def _counts(ratings: np.ndarray) -> np.ndarray:
    return np.asarray((~np.isnan(ratings)).sum(axis=1))
