"""Macro-F1 and its differences, with intervals by the delta method."""

from typing import NamedTuple

import numpy as np

from undertone.stats.clustered import Spread
from undertone.stats.dependence import Dependence

RARE_BELOW = 10  # items of a gold label, unless they are a tenth of all


class MacroF1(NamedTuple):
    """A macro-F1, or a difference of two, with its spread."""

    value: float
    spread: Spread


def rare_labels(gold: np.ndarray) -> np.ndarray:
    """Return the codes in `gold` that are so rare that an item or two would decide their F1."""
    counts = np.bincount(gold)
    return np.flatnonzero((counts > 0) & (counts < min(RARE_BELOW, len(gold) / 10)))


def macro_f1(
    gold: np.ndarray, predicted: np.ndarray, dependence: Dependence, less: np.ndarray | None = None
) -> MacroF1:
    """Estimate the mean F1 of the gold labels that are not rare.

    Args:
        gold: Each row's gold label, as an integer from 0. There must be a row.
        predicted: Its prediction, in the same codes.
        dependence: The rows' clusters.
        less: Another system's predictions, whose macro-F1 is subtracted.

    Returns:
        The estimate. Its variance allows for one more changed item of each label, so that it is not
        zero where no item, or every item, is wrong.
    """
    counts = np.bincount(gold)
    labels = np.setdiff1d(np.flatnonzero(counts), rare_labels(gold))
    value, influence = _mean_f1(gold, predicted, labels)
    if less is not None:
        other, other_influence = _mean_f1(gold, less, labels)
        value, influence = value - other, influence - other_influence
    spread = dependence.spread(influence, np.isin(gold, labels) / np.square(counts[gold]))
    one_more = np.square(1 / (1.5 * counts[labels] * len(labels))).sum()
    return MacroF1(value, spread._replace(variance=spread.variance + one_more))


def _mean_f1(
    gold: np.ndarray, predicted: np.ndarray, labels: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the labels' mean F1, and each row's part of its error."""
    is_gold, is_said = (rows == labels[:, None] for rows in (gold, predicted))
    hits, uses = 2.0 * (is_gold & is_said), is_gold + 1.0 * is_said
    totals = uses.sum(axis=1, keepdims=True)
    scores = hits.sum(axis=1, keepdims=True) / totals
    return float(scores.mean()), ((hits - scores * uses) / totals).mean(axis=0)
