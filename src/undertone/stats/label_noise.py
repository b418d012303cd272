"""Pools classifiers' probabilities, to say how likely each given label is."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

LEAST_PROBABILITY = 1e-4  # as a probability is often rounded to 0
MOST_CELLS = 4_000_000  # of the log-probabilities that are fitted to
Probabilities = Callable[[np.ndarray], np.ndarray]  # of some rows, as (rows, classes)


def pooled_probabilities(
    systems: Sequence[Probabilities], given: np.ndarray, classes: int
) -> np.ndarray:
    """Give each row's probability of each class, by all the systems together.

    Each system's log-probabilities get a weight, and each class a bias, which are fitted to the
    `given` labels. That undoes a system's lean towards a class, and counts two copies as one. The
    numbers are too few to learn any one row's label.
    """
    every = np.arange(len(given))
    some = every[:: 1 + len(systems) * len(given) * classes // MOST_CELLS]
    logs, is_given = np.array([_logs(each, some) for each in systems]), np.eye(classes)[given[some]]

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-posterior under a standard normal prior, and its gradient."""
        fitted = log_softmax(np.tensordot(numbers[classes:], logs, 1) + numbers[:classes], axis=1)
        misses = np.exp(fitted) - is_given
        slopes = np.r_[misses.sum(axis=0), np.tensordot(logs, misses, 2)]
        return float(numbers @ numbers / 2 - (fitted * is_given).sum()), slopes + numbers

    bounds = [(None, None)] * classes + [(0, None)] * len(systems)
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    weighted = (w * _logs(each, every) for w, each in zip(best[classes:], systems, strict=True))
    return np.asarray(softmax(sum(weighted, best[:classes]), axis=1))


def _logs(system: Probabilities, rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(system(rows).astype(float).clip(min=LEAST_PROBABILITY)))
