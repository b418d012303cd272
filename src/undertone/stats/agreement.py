"""Agreement between raters. Ratings are (units, raters), with NaN where a rater gave none."""

import math

import numpy as np
from scipy.stats import rankdata

from undertone.stats.association import pearson_r


def interval_alpha(ratings: np.ndarray) -> float:
    """Krippendorff's α for an interval scale. NaN where the pairable ratings do not vary.

    From sums of squares: a table of coincidences grows with the square of the distinct values,
    which for fractional scores is too slow to bootstrap.
    """
    units = _pairable(ratings)
    values = units[~np.isnan(units)]
    if not values.size or not np.ptp(values):
        return math.nan
    observed = np.average(np.nanvar(units, axis=1, ddof=1), weights=_counts(units))
    return float(1 - observed / values.var(ddof=1))


def ordinal_alpha(ratings: np.ndarray) -> float:
    """Krippendorff's ordinal distance is the interval one between mid-ranks."""
    units = _pairable(ratings)
    if not units.size:
        return math.nan
    return interval_alpha(rankdata(units, nan_policy="omit").reshape(units.shape))


def spearman_rho(x: np.ndarray, y: np.ndarray) -> float:
    """NaN where either side is constant."""
    return pearson_r(rankdata(x), rankdata(y)) if len(x) else math.nan


def _pairable(ratings: np.ndarray) -> np.ndarray:
    return np.asarray(ratings[_counts(ratings) >= 2], dtype=float)


def _counts(ratings: np.ndarray) -> np.ndarray:
    return np.asarray((~np.isnan(ratings)).sum(axis=1))
