"""Scores for predicted labels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def macro_f1(gold: ArrayLike, predicted: ArrayLike, labels: Sequence[object]) -> float:
    """Compute the unweighted mean of the labels' F1 scores.

    This is scikit-learn's figure without its checks, which take too long inside a bootstrap.

    Args:
        gold: Each row's true label.
        predicted: Each row's prediction. One that is null or no label misses its gold label.
        labels: The labels to average over. One that is neither gold nor predicted has no F1, and is
            left out.

    Returns:
        The macro-F1, or NaN if no label is left.
    """
    scores = []
    for label in labels:
        is_gold, is_predicted = np.asarray(gold) == label, np.asarray(predicted) == label
        if occurrences := is_gold.sum() + is_predicted.sum():
            scores.append(2 * (is_gold & is_predicted).sum() / occurrences)
    return float(np.mean(scores)) if scores else math.nan
