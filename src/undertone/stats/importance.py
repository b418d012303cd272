"""Cross-validation and feature importance, for features that predict a binary outcome."""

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
    """Draw one of five folds for each row, keeping each cluster together."""
    units = unit_codes(clusters)
    return np.asarray(rng.permutation(len(np.unique(units)))[units] % FOLDS)


def held_out_ranks(
    features: np.ndarray, outcome: np.ndarray, folds: np.ndarray
) -> np.ndarray | None:
    """Rank each row from 0 to 1 within its fold, by a logistic regression on the other folds.

    Raw scores carry each training part's base rate, which runs against the held-out one and would
    put the AUC of useless features below a half. It is None if a training part has only one
    outcome.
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
    """Split a linear regression's R² into its features' Shapley values (the LMG method).

    The covariances have the shape (..., features + 1, features + 1), with the outcome last. A
    feature's part is its gain in R², averaged over every order of entry. The parts sum to R², and
    are NaN where the outcome is constant.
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
