"""Draws the units that people are to label, more often where a label would move the estimate most.

Units are drawn one after another, each with a chance in proportion to its draw weight. So the first
rows of a sample are a sample too, and a later round simply goes on with the units that are left.
A unit's weight is all that must be kept, as its chance follows from that of the others.
"""

import numpy as np
from scipy.optimize import brentq

EVEN_SHARE = 0.15  # of the draws, so that no unit stands for very many, however wrong the model is
DOUBT = 0.5  # how far a model's confidence is moved to the average, before people have checked it
DECIMALS = 3  # that a spreadsheet keeps, however it is saved


def doubted(probabilities: np.ndarray) -> np.ndarray:
    """Move a model's probabilities towards their mean, which is also what a missing one gets."""
    mean = float(np.nanmean(probabilities))
    return np.asarray((1 - DOUBT) * np.nan_to_num(probabilities, nan=mean) + DOUBT * mean)


def draw_weights(variances: np.ndarray) -> np.ndarray:
    """Give weights with a mean of 1, from the variance that each unit's unknown label causes.

    Weights in proportion to its root give the narrowest interval, as in Neyman's allocation.
    """
    roots = np.sqrt(variances)
    shares = roots / roots.mean() if roots.any() else np.ones(len(roots))
    return np.round(EVEN_SHARE + (1 - EVEN_SHARE) * shares, DECIMALS)


def draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw up to `count` positions, in their order. A unit whose weight is NaN is never drawn."""
    waits = rng.exponential(size=len(weights)) / weights
    count = min(count, int(np.isfinite(waits).sum()))
    first = np.argpartition(waits, count - 1)[:count]
    return np.asarray(first[np.argsort(waits[first])])


def chances(weights: np.ndarray, units: int) -> np.ndarray:
    """Turn the weights of those that were drawn and labelled into their chances, among `units`.

    A chance is 1 - exp(-rate * weight), after Rosén (1972). The rate is that at which the sample
    stands for all units.
    """
    if len(weights) >= units:
        return np.ones(len(weights))

    def at(log_rate: float) -> np.ndarray:
        return np.asarray(-np.expm1(-np.exp(log_rate) * weights))

    return at(brentq(lambda log_rate: (1 / at(log_rate)).sum() - units, -40, 40))


def log_likelihood(weights: np.ndarray, drawn: np.ndarray) -> float:
    """Measure how much likelier the `drawn` positions are by these weights than by equal ones."""
    return float(np.nansum(np.log(weights[drawn] / np.nanmean(weights))))
