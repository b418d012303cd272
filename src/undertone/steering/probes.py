"""Difference-of-means probes on arrays, with the texts' surface features regressed out.

Activations are (items, layers, width), and projections (items, layers). To residualise a projection
is to regress it on what can be known of a text without the model, and keep the residuals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold

from undertone.stats.association import cohens_d
from undertone.steering.methods import item_weights, mean_difference


@dataclass(frozen=True)
class Surface:
    """What can be known of the items without the probed model.

    Attributes:
        embeddings: (items, any number). A ridge classifier turns them into one surface score.
            With no columns there is no such score.
        covariates: (items, any number), which are regressed out beside that score.
    """

    embeddings: np.ndarray
    covariates: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Surface":
        return Surface(self.embeddings[rows], self.covariates[rows])


@dataclass(frozen=True)
class ProbeData:
    """All that a probe is fitted on. The items must be in random order, as folds do not shuffle.

    Attributes:
        activations: (items, layers, width).
        surface: The items' surface features.
        high: (items,), true for the high class.
        folds: The number of cross-validation folds. Each class needs twice as many items.
        pairs: For contrastive pairs, the number of each item's pair. A pair stays in one fold.
    """

    activations: np.ndarray
    surface: Surface
    high: np.ndarray
    folds: int
    pairs: np.ndarray | None = None

    def __getitem__(self, rows: np.ndarray) -> "ProbeData":
        pairs = None if self.pairs is None else self.pairs[rows]
        return ProbeData(
            self.activations[rows], self.surface[rows], self.high[rows], self.folds, pairs
        )

    def compressed(self) -> "ProbeData":
        """Pass the activations through `compress`."""
        return replace(self, activations=compress(self.activations))


@dataclass(frozen=True)
class HeldOut:
    """Each item's scores, from a probe that never saw it.

    Attributes:
        projections: (items, layers).
        residuals: (items, layers), the residualised projections.
        residuals_at_peak: (items,), standardised, at the layer that the training folds chose.
    """

    projections: np.ndarray
    residuals: np.ndarray
    residuals_at_peak: np.ndarray


class Peaks(NamedTuple):
    """The layers with the largest in-sample Cohen's d, after residualising and before."""

    residual: int
    raw: int


def surface_features(
    texts: pd.Series, embeddings: np.ndarray | None, control_length: bool
) -> Surface:
    """Gather what a probe's projections are regressed on: any embeddings, and log length."""
    nothing = np.empty((len(texts), 0))
    log_words = np.log(texts.str.split().str.len().to_numpy(float))[:, None]
    return Surface(
        nothing if embeddings is None else compress(embeddings),
        log_words if control_length else nothing,
    )


def probe_direction(activations: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Give each layer's unit mean difference, from low to high."""
    return _unit(mean_difference(activations, high))


def project(activations: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Project the activations on each layer's own direction, as (items, layers)."""
    return np.asarray(np.einsum("ilw,lw->il", activations, directions))


def in_sample(data: ProbeData) -> tuple[np.ndarray, np.ndarray]:
    """Give the projections on a direction that is fitted to all items, and their residuals."""
    projections = project(data.activations, probe_direction(data.activations, data.high))
    _, regressors = _cross_fit(data)
    return projections, _residualise(projections, regressors)


def held_out(data: ProbeData) -> HeldOut:
    """Cross-validate the direction, the surface classifier, the regression and the peak layer.

    The regression and the layer rest on cross-fitted projections. In-sample ones carry the labels,
    which would steepen the regression and leave negative residuals where there is no signal.
    """
    projections, regressors = _cross_fit(data)
    residuals, at_peak = np.empty_like(projections), np.empty(len(data.high))
    for train, test in _folds(data):
        inner, inner_regressors = _cross_fit(data[train])
        residuals[test] = projections[test] - regressors[test] @ _slopes(inner, inner_regressors)
        inner_residuals = _residualise(inner, inner_regressors)
        peak = _peak_layer(inner_residuals, data.high[train])
        # Folds can choose different layers, whose scales differ many times over.
        at_peak[test] = residuals[test, peak] / inner_residuals[:, peak].std()
    return HeldOut(projections, residuals, at_peak)


def find_peaks(data: ProbeData) -> Peaks:
    """Find the layers at which a probe that is fitted to all items separates them best."""
    projections, residuals = in_sample(data.compressed())
    return Peaks(_peak_layer(residuals, data.high), _peak_layer(projections, data.high))


def compress(rows: np.ndarray) -> np.ndarray:
    """Centre vectors and rotate them into at most as many dimensions as there are items.

    Inner products are kept, and a probe sees nothing else, so hundreds of shuffles cost the same
    for a model of any width. Coordinates are lost: never give the result to a direction method.

    It takes (items, ..., width), and shortens the last axis.
    """
    by_layer = np.moveaxis(rows - rows.mean(axis=0, dtype=np.float64), 0, -1)
    triangles = np.asarray(np.linalg.qr(by_layer, mode="r"))
    return np.ascontiguousarray(np.moveaxis(triangles, -1, 0))


def _cross_fit(data: ProbeData) -> tuple[np.ndarray, np.ndarray]:
    """Give each item's projections and regressors, from fits to the other folds."""
    activations, embeddings, high = data.activations, data.surface.embeddings, data.high
    splits = list(_folds(data))
    weights = np.zeros((data.folds, len(high)))
    for fold, (train, _) in enumerate(splits):
        weights[fold, train] = item_weights(high[train])
    # All folds at once, so that the activations are read twice and never copied.
    directions = _unit(np.tensordot(weights, activations, axes=1))
    by_fold = (activations.transpose(1, 0, 2) @ directions.transpose(1, 2, 0)).T
    projections = np.empty(activations.shape[:2])
    score = np.empty((len(high), 1 if embeddings.size else 0))
    for along, (train, test) in zip(by_fold, splits, strict=True):
        projections[test] = along[test] - along[train].mean(axis=0)
        if embeddings.size:
            classifier = RidgeClassifier().fit(embeddings[train], high[train])
            score[test, 0] = classifier.decision_function(embeddings[test])
    return projections, np.column_stack([np.ones(len(high)), score, data.surface.covariates])


def _peak_layer(scores: np.ndarray, high: np.ndarray) -> int:
    return int(np.nanargmax(cohens_d(scores, high)))


def _unit(vectors: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(length, length, 1))


def _residualise(projections: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """Keep what least squares on the regressors, which hold a constant, leaves of each layer."""
    return np.asarray(projections - regressors @ _slopes(projections, regressors))


def _slopes(projections: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.lstsq(regressors, projections)[0])


def _folds(data: ProbeData) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    splitter = StratifiedKFold(data.folds) if data.pairs is None else GroupKFold(data.folds)
    yield from splitter.split(data.high, data.high, data.pairs)
