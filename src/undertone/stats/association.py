"""Effect sizes, correlations, and agreement between raters.

Ratings have the shape (units, raters), with NaN for a missing one.
"""

import math

import numpy as np
from scipy.stats import rankdata


def cohens_d(scores: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Compute for each column how far the `high` rows lie above the others, in pooled deviations.

    It is NaN where a group has fewer than two rows, or nothing varies within the groups.
    """
    upper, lower = scores[high], scores[~high]
    if min(len(upper), len(lower)) < 2:
        return np.full(scores.shape[1:], np.nan)
    squares = len(upper) * upper.var(axis=0) + len(lower) * lower.var(axis=0)
    spread = np.sqrt(squares / (len(scores) - 2))
    return np.asarray((upper.mean(axis=0) - lower.mean(axis=0)) / np.where(spread, spread, np.nan))


def pearson_r(x: np.ndarray, y: np.ndarray) -> float:
    """Compute Pearson's correlation, or NaN if either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan


def interval_alpha(ratings: np.ndarray) -> float:
    """Compute Krippendorff's α for an interval scale, or NaN if the ratings do not vary.

    Units with fewer than two ratings are left out. It is computed from sums of squares: a
    coincidence matrix grows with the square of the number of distinct values, which for fractional
    scores is too slow to bootstrap.
    """
    units = _pairable(ratings)
    values = units[~np.isnan(units)]
    if not values.size or not np.ptp(values):
        return math.nan
    observed = np.average(np.nanvar(units, axis=1, ddof=1), weights=_counts(units))
    return float(1 - observed / values.var(ddof=1))


def ordinal_alpha(ratings: np.ndarray) -> float:
    """Compute Krippendorff's ordinal α, which is the interval α of the mid-ranks."""
    units = _pairable(ratings)
    if not units.size:
        return math.nan
    return interval_alpha(rankdata(units, nan_policy="omit").reshape(units.shape))


def spearman_rho(x: np.ndarray, y: np.ndarray) -> float:
    """Compute Spearman's ρ, or NaN if either side is empty or constant."""
    varies = len(x) and np.ptp(x) and np.ptp(y)
    # scipy's spearmanr spends most of a resample's time on a p-value and on checks.
    return float(np.corrcoef(rankdata([x, y], axis=1))[1, 0]) if varies else math.nan


def _pairable(ratings: np.ndarray) -> np.ndarray:
    return np.asarray(ratings[_counts(ratings) >= 2], dtype=float)


def _counts(ratings: np.ndarray) -> np.ndarray:
    return np.asarray((~np.isnan(ratings)).sum(axis=1))
