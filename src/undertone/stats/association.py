"""Effect sizes: how well scores separate two groups, and how far two scores are correlated."""

import math

import numpy as np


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
