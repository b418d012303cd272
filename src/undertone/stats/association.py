"""How far scores separate two groups, or move together."""

import math

import numpy as np


def cohens_d(scores: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The high rows' mean minus the others', in pooled standard deviations, for each column.

    NaN where a group has fewer than two rows, or nothing varies within the groups.
    """
    upper, lower = scores[high], scores[~high]
    if min(len(upper), len(lower)) < 2:
        return np.full(scores.shape[1:], np.nan)
    squares = len(upper) * upper.var(axis=0) + len(lower) * lower.var(axis=0)
    spread = np.sqrt(squares / (len(scores) - 2))
    return np.asarray((upper.mean(axis=0) - lower.mean(axis=0)) / np.where(spread, spread, np.nan))


def auc(scores: np.ndarray, high: np.ndarray) -> float:
    """The chance that a high row outscores a low one. A tie is a half; an empty group gives NaN."""
    upper, lower = scores[high], np.sort(scores[~high])
    if not (len(upper) and len(lower)):
        return math.nan
    beaten, not_above = lower.searchsorted(upper, "left"), lower.searchsorted(upper, "right")
    return float((beaten + not_above).mean() / (2 * len(lower)))


def auc_within(scores: np.ndarray, high: np.ndarray, strata: np.ndarray) -> float:
    """The AUC over the pairs whose two rows are of one stratum. NaN where there is none."""
    groups = [strata == stratum for stratum in np.unique(strata)]
    pairs = np.array([high[rows].sum() * (~high[rows]).sum() for rows in groups])
    wins = np.nansum(pairs * [auc(scores[rows], high[rows]) for rows in groups])
    return float(wins / pairs.sum()) if pairs.sum() else math.nan


def pearson_r(x: np.ndarray, y: np.ndarray) -> float:
    """NaN where either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan
