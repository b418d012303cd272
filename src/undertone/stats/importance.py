"""How well features predict a yes-or-no outcome, and which of them does the work."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from undertone.stats.bootstrap import unit_codes

FOLDS = 5
RIDGE = 1e-9  # lets a constant or repeated feature through the normal equations


def cluster_folds(clusters: ArrayLike, rng: np.random.Generator) -> np.ndarray:
    """A fold for each row, the same for all rows of a cluster."""
    units = unit_codes(clusters)
    return np.asarray(rng.permutation(len(np.unique(units)))[units] % FOLDS)


def held_out_ranks(
    features: np.ndarray, outcome: np.ndarray, folds: np.ndarray
) -> np.ndarray | None:
    """A logistic regression's held-out scores, or None if a training part has one outcome only.

    They are ranked within their fold. Raw scores carry each fold's base rate, which runs against
    the held-out one and would put the AUC of useless features below a half.
    """
    ranks = np.empty(len(outcome))
    for fold in np.unique(folds):
        held = folds == fold
        if len(np.unique(outcome[~held])) < 2:
            return None
        model = make_pipeline(StandardScaler(), LogisticRegression())
        scores = model.fit(features[~held], outcome[~held]).decision_function(features[held])
        ranks[held] = (rankdata(scores) - 0.5) / held.sum()
    return ranks


def shapley_r2(covariances: np.ndarray) -> np.ndarray:
    """Each feature's part of a linear regression's R², averaged over every order of entry.

    `covariances` is (..., features + 1, features + 1), with the outcome last. The parts sum to R².
    """
    count = covariances.shape[-1] - 1
    parts = np.zeros((*covariances.shape[:-2], count))
    for size in range(1, count + 1):
        for subset in map(list, combinations(range(count), size)):
            gram = covariances[..., subset, :][..., subset] + RIDGE * np.eye(size)
            moments = covariances[..., subset, -1:]
            explained = (moments * np.linalg.solve(gram, moments)).sum(axis=-2)
            # A subset counts for the members that complete it, and against those still to come.
            weights = np.full(count, -1 / (count * math.comb(count - 1, min(size, count - 1))))
            weights[subset] = 1 / (count * math.comb(count - 1, size - 1))
            parts += weights * explained
    variance = covariances[..., -1, -1:]
    return np.asarray(parts / np.where(variance > 0, variance, np.nan))
