"""Statistics of weighted rows, for `Bootstrap.weighted`.

Weights have the shape (weightings, rows), and a weight of 2 counts a row twice.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def weighted_auc_within(
    scores: np.ndarray, high: np.ndarray, strata: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Compute the AUC over only those pairs whose two rows are in the same stratum.

    Args:
        scores: One for each row. A tie counts as a half.
        high: Whether each row is positive.
        strata: Each row's stratum, such as its corpus.
        weights: Shape (weightings, rows).

    Returns:
        The AUC under each weighting, or NaN where no stratum has a positive and a negative row.
    """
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
    """Compute the mean of the labels' F1 scores, as `macro_f1` does.

    Args:
        gold: Each row's true label.
        predicted: Each row's prediction.
        labels: The labels to average over. One that is neither gold nor predicted is left out.
        weights: Shape (weightings, rows).

    Returns:
        The macro-F1 under each weighting, or NaN where no label is left.
    """
    is_gold, is_predicted = (
        np.column_stack([np.asarray(rows) == label for label in labels]).astype(float)
        for rows in (gold, predicted)
    )
    scores = _ratio(2 * (weights @ (is_gold * is_predicted)), weights @ (is_gold + is_predicted))
    return _ratio(np.nansum(scores, axis=1), np.isfinite(scores).sum(axis=1))


def _ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    return np.asarray(numerators / np.where(denominators, denominators, np.nan))
