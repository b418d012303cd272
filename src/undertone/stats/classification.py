"""Scores for predicted labels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def macro_f1(gold: ArrayLike, predicted: ArrayLike, labels: Sequence[object]) -> float:
    """The mean F1 over `labels`. A prediction that is null or no label misses its gold label.

    A label that is neither gold nor predicted has no F1 and is left out; with none left, NaN.
    This is scikit-learn's figure without its checks, which cost too much inside a bootstrap.
    """
    scores = []
    for label in labels:
        is_gold, is_predicted = np.asarray(gold) == label, np.asarray(predicted) == label
        if occurrences := is_gold.sum() + is_predicted.sum():
            scores.append(2 * (is_gold & is_predicted).sum() / occurrences)
    return float(np.mean(scores)) if scores else math.nan
