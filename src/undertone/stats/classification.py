"""A classifier's scores: the AUC and the macro-F1, plain and weighted.

The weighted ones are for `Bootstrap.weighted`. Their weights have the shape (weightings, rows), a
weight of 2 counts a row twice, and they give a score for each weighting.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def auc(scores: np.ndarray, high: np.ndarray) -> float:
    """Compute the chance that a positive row outscores a negative one, or NaN if either is lacking.

    A tie counts as a half. It equals scikit-learn's `roc_auc_score`, whose checks take too long
    inside a bootstrap.
    """
    upper, lower = scores[high], np.sort(scores[~high])
    if not (len(upper) and len(lower)):
        return math.nan
    beaten, not_above = lower.searchsorted(upper, "left"), lower.searchsorted(upper, "right")
    return float((beaten + not_above).mean() / (2 * len(lower)))


def macro_f1(gold: ArrayLike, predicted: ArrayLike, labels: Sequence[object]) -> float:
    """Average the labels' F1 scores, as scikit-learn does but without its slow checks.

    A prediction that is null or no label misses its gold label. A label that is neither gold nor
    predicted is left out, and the result is NaN if none is left.
    """
    scores = []
    for label in labels:
        is_gold, is_predicted = np.asarray(gold) == label, np.asarray(predicted) == label
        if occurrences := is_gold.sum() + is_predicted.sum():
            scores.append(2 * (is_gold & is_predicted).sum() / occurrences)
    return float(np.mean(scores)) if scores else math.nan


def weighted_auc_within(
    scores: np.ndarray, high: np.ndarray, strata: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Compute the AUC over only the pairs within a stratum, or NaN where there is no such pair."""
    wins = pairs = np.zeros(len(weights))
    for stratum in np.unique(strata):
        upper, lower = (np.flatnonzero((strata == stratum) & rows) for rows in (high, ~high))
        lower = lower[scores[lower].argsort()]
        below = np.zeros((len(weights), len(lower) + 1))  # the weight of the k lowest negatives
        np.cumsum(weights[:, lower], axis=1, out=below[:, 1:])
        beaten = below[:, scores[lower].searchsorted(scores[upper], "left")]
        not_above = below[:, scores[lower].searchsorted(scores[upper], "right")]
        positive = weights[:, upper]
        wins = wins + (positive * (beaten + not_above)).sum(axis=1) / 2
        pairs = pairs + positive.sum(axis=1) * below[:, -1]
    return _ratio(wins, pairs)


def weighted_macro_f1(
    gold: ArrayLike, predicted: ArrayLike, labels: Sequence[object], weights: np.ndarray
) -> np.ndarray:
    """Compute `macro_f1` under each weighting."""
    is_gold, is_predicted = (
        np.column_stack([np.asarray(rows) == label for label in labels]).astype(float)
        for rows in (gold, predicted)
    )
    scores = _ratio(2 * (weights @ (is_gold * is_predicted)), weights @ (is_gold + is_predicted))
    return _ratio(np.nansum(scores, axis=1), np.isfinite(scores).sum(axis=1))


def _ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    return np.asarray(numerators / np.where(denominators, denominators, np.nan))
