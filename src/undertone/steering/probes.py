"""Difference-of-means probes, with the text's surface regressed out.

Activations are (items, layers, width), projections (items, layers), and `high` flags the items of
the high class.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold

from undertone.stats.association import cohens_d


@dataclass(frozen=True)
class Surface:
    """What can be known of the items without the model."""

    embeddings: np.ndarray
    covariates: np.ndarray  # (items, any number), regressed out beside the surface score

    def __getitem__(self, rows: np.ndarray) -> "Surface":
        return Surface(self.embeddings[rows], self.covariates[rows])


@dataclass(frozen=True)
class HeldOut:
    """Each item's scores, from a probe that never saw it."""

    projections: np.ndarray
    residuals: np.ndarray
    residuals_at_peak: np.ndarray  # (items,), at the layer that the item's training folds chose


def mean_difference(activations: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The unit direction from the low class's mean to the high class's: (layers, width)."""
    return _unit(np.tensordot(_contrast(high), activations, axes=1))


def project(activations: np.ndarray, directions: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ilw,lw->il", activations, directions))


def residualise(projections: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """What least squares on `regressors`, which hold a constant, leaves of each layer."""
    return np.asarray(projections - regressors @ _slopes(projections, regressors))


def in_sample(
    activations: np.ndarray, surface: Surface, high: np.ndarray, folds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The projections on a direction fitted to all items, and their residuals."""
    projections = project(activations, mean_difference(activations, high))
    _, regressors = _cross_fit(activations, surface, high, folds)
    return projections, residualise(projections, regressors)


def held_out(activations: np.ndarray, surface: Surface, high: np.ndarray, folds: int) -> HeldOut:
    """Choose direction, surface classifier, regression and peak layer inside each training fold.

    The regression and the layer rest on cross-fitted projections. In-sample ones carry the labels,
    which would steepen the regression and leave negative residuals where there is no signal.
    """
    projections, regressors = _cross_fit(activations, surface, high, folds)
    residuals, at_peak = np.empty_like(projections), np.empty(len(high))
    for train, test in _folds(high, folds):
        inner, inner_regressors = _cross_fit(activations[train], surface[train], high[train], folds)
        residuals[test] = projections[test] - regressors[test] @ _slopes(inner, inner_regressors)
        inner_residuals = residualise(inner, inner_regressors)
        peak = peak_layer(cohens_d(inner_residuals, high[train]))
        # Folds can choose different layers, whose scales differ many times over.
        at_peak[test] = residuals[test, peak] / inner_residuals[:, peak].std()
    return HeldOut(projections, residuals, at_peak)


def peak_layer(d: np.ndarray) -> int:
    return int(np.nanargmax(d))


def compress(rows: np.ndarray) -> np.ndarray:
    """Rotate (items, ..., width) into at most `items` dimensions, keeping every inner product.

    Probes see only inner products, so hundreds of shuffles cost the same for a model of any width.
    """
    by_layer = np.moveaxis(rows - rows.mean(axis=0, dtype=np.float64), 0, -1)
    triangles = np.asarray(np.linalg.qr(by_layer, mode="r"))
    return np.ascontiguousarray(np.moveaxis(triangles, -1, 0))


def _cross_fit(
    activations: np.ndarray, surface: Surface, high: np.ndarray, folds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each item's projections and regressors, from fits to the other folds."""
    splits = list(_folds(high, folds))
    contrasts = np.zeros((folds, len(high)))
    for fold, (train, _) in enumerate(splits):
        contrasts[fold, train] = _contrast(high[train])
    # All folds at once, so that the activations are read twice and never copied.
    directions = _unit(np.tensordot(contrasts, activations, axes=1))
    by_fold = (activations.transpose(1, 0, 2) @ directions.transpose(1, 2, 0)).T
    projections, score = np.empty(activations.shape[:2]), np.empty(len(high))
    for along, (train, test) in zip(by_fold, splits, strict=True):
        projections[test] = along[test] - along[train].mean(axis=0)
        classifier = RidgeClassifier().fit(surface.embeddings[train], high[train])
        score[test] = classifier.decision_function(surface.embeddings[test])
    return projections, np.column_stack([np.ones(len(high)), score, surface.covariates])


def _contrast(high: np.ndarray) -> np.ndarray:
    return np.asarray(np.where(high, 1 / high.sum(), -1 / (~high).sum()))


def _unit(vectors: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(length, length, 1))


def _slopes(projections: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.lstsq(regressors, projections)[0])


def _folds(high: np.ndarray, folds: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Not shuffled: the items were drawn in random order."""
    yield from StratifiedKFold(folds).split(high, high)
