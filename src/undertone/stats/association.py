"""Effect sizes: how well scores separate two groups, and how far two scores are correlated."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from undertone.stats.bootstrap import unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate


def cohens_d(scores: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Compute Cohen's d: the difference of two groups' means, in pooled standard deviations.

    Args:
        scores: Shape (rows, ...).
        high: Whether each row is in the group that is expected to score higher.

    Returns:
        One d for each column. It is NaN where a group has fewer than two rows, or nothing varies
        within the groups.
    """
    upper, lower = scores[high], scores[~high]
    if min(len(upper), len(lower)) < 2:
        return np.full(scores.shape[1:], np.nan)
    squares = len(upper) * upper.var(axis=0) + len(lower) * lower.var(axis=0)
    spread = np.sqrt(squares / (len(scores) - 2))
    return np.asarray((upper.mean(axis=0) - lower.mean(axis=0)) / np.where(spread, spread, np.nan))


def auc(scores: np.ndarray, high: np.ndarray) -> float:
    """Compute the ROC AUC: the probability that a positive row outscores a negative one.

    It equals scikit-learn's `roc_auc_score`, whose checks take too long inside a bootstrap.

    Args:
        scores: One for each row. A tie counts as a half.
        high: Whether each row is positive.

    Returns:
        The AUC, or NaN if either group is empty.
    """
    upper, lower = scores[high], np.sort(scores[~high])
    if not (len(upper) and len(lower)):
        return math.nan
    beaten, not_above = lower.searchsorted(upper, "left"), lower.searchsorted(upper, "right")
    return float((beaten + not_above).mean() / (2 * len(lower)))


def pearson_r(x: np.ndarray, y: np.ndarray) -> float:
    """Return Pearson's correlation of `x` and `y`, or NaN if either is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan


def partial_slope(
    outcome: ArrayLike, predictor: ArrayLike, covariates: np.ndarray, clusters: ArrayLike
) -> Estimate:
    """Estimate a predictor's coefficient in a linear regression, with a cluster-robust interval.

    Args:
        outcome: One for each row.
        predictor: One for each row.
        covariates: (rows, any number). They must span a constant, and may be collinear.
        clusters: Each row's cluster. Clusters are independent.

    Returns:
        The estimate. It is unknown if the covariates leave nothing of the outcome or the predictor.
    """
    given = np.column_stack([outcome, predictor]).astype(float)
    fitted, _, rank, _ = np.linalg.lstsq(covariates, given)
    residuals = given - covariates @ fitted
    units, (y, x) = unit_codes(clusters), residuals.T
    if (
        (residuals.std(axis=0) <= 1e-8 * given.std(axis=0)).any()
        or not units.max() > 0
        or len(y) <= rank + 1
    ):
        return UNKNOWN
    slope = float(x @ y / (x @ x))
    sums = np.bincount(units, x * (y - slope * x)) / (x @ x)
    variance = sums @ sums * (1 + 1 / units.max()) * (len(y) - 1) / (len(y) - rank - 1)
    reach = float(stdtrit(units.max(), 0.975) * math.sqrt(variance))
    return Estimate(slope, slope - reach, slope + reach)
