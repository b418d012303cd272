"""E1's statistic: how far the activations separate a facet's levels beyond the texts' surface.

The paper's probe is the plain mean difference, which points mostly along the surface. Any error in
the surface score then leaves some surface in its residuals, which passes for the facet. So this
probe is fitted to what the surface leaves of the labels, and allows for that error besides.

Each end of the interval is the farther of a bootstrap's and that of the shuffles.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from undertone.stats.association import cohens_d
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import ProbeData
from undertone.steering.probing import ProbeResult

RELIABILITY = 0.9  # the least of the surface score that the interval allows for
SHUFFLES = 500


class _Fold(NamedTuple):
    """What a fold needs that does not depend on the activations. Each array covers all items."""

    train: np.ndarray
    test: np.ndarray
    regressors: np.ndarray  # a constant, and the surface, centred on the training items
    weights: np.ndarray  # what those leave of the training labels, and 0 for a test item


def decodability(
    data: ProbeData, bootstrap: Bootstrap, shuffles: int = SHUFFLES
) -> dict[str, float]:
    """Estimate the held-out residual d, with an interval and the 95th percentile of its null.

    Noise in a regressor flattens its slope by its reliability. So the value takes the steeper slope
    that `RELIABILITY` implies, and the interval also covers that of an exact score.
    """
    folds, items = list(_folds(data)), np.arange(len(data.high))
    centred = (data.activations - data.activations.mean(axis=0)).transpose(1, 0, 2).copy()
    norms = np.einsum("liw,liw->il", centred, centred)

    def residuals(order: np.ndarray) -> np.ndarray:
        """Give item i the activations of item `order[i]`, and score it under both slopes."""
        weights = np.zeros((len(folds), len(items)), centred.dtype)
        weights[:, order] = [fold.weights for fold in folds]
        projections = (weights @ centred @ centred.transpose(0, 2, 1)).transpose(1, 2, 0)
        scores = np.empty((2, len(items)))
        for fold, along in zip(folds, projections, strict=True):
            # Without its own part in the direction, a training item is held out too.
            held_out = along[order] - fold.weights[:, None] * norms[order]
            scores[:, fold.test] = _at_peak(held_out, fold, data.high)
        return scores

    orders = (bootstrap.rng.permutation(items) for _ in range(shuffles))
    null = np.array([cohens_d(residuals(order)[0], data.high) for order in orders])
    found = [ProbeResult(pd.DataFrame(), scores, data.high, null) for scores in residuals(items)]
    cautious, exact = (result.decodability(bootstrap) for result in found)
    low, high = min(cautious.ci_low, exact.ci_low), max(cautious.ci_high, exact.ci_high)
    return {"value": cautious.value, "ci_low": low, "ci_high": high, "null": found[0].null}


def _folds(data: ProbeData) -> Iterator[_Fold]:
    embeddings, high, splitter = data.surface.embeddings, data.high, StratifiedKFold(data.folds)
    for train, test in splitter.split(high, high):
        score = np.empty((len(high), 1 if embeddings.size else 0))
        if embeddings.size:
            known = RidgeClassifier(), embeddings[train], high[train]
            score[train, 0] = cross_val_predict(*known, cv=splitter, method="decision_function")
            score[test, 0] = RidgeClassifier().fit(*known[1:]).decision_function(embeddings[test])
        surface = np.column_stack([score, data.surface.covariates])
        regressors = np.column_stack([np.ones(len(high)), surface - surface[train].mean(axis=0)])
        slopes = np.linalg.lstsq(regressors[train], high[train].astype(float))[0]
        weights = high - regressors @ slopes
        weights[test] = 0
        yield _Fold(train, test, regressors, weights)


def _at_peak(projections: np.ndarray, fold: _Fold, high: np.ndarray) -> np.ndarray:
    """Residualise the test items at the training items' best layer: cautiously, and plainly."""
    train, test = fold.train, fold.test
    slopes = np.linalg.lstsq(fold.regressors[train], projections[train])[0]
    residuals = projections - fold.regressors @ slopes
    peak = np.nanargmax(cohens_d(residuals[train], high[train]))
    missed = (1 / RELIABILITY - 1) * fold.regressors[test, 1:] @ slopes[1:, peak]
    plain = residuals[test, peak]
    # Folds can choose different layers, whose scales differ many times over.
    return np.asarray(np.stack([plain - missed, plain]) / residuals[train, peak].std())
