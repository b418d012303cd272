"""Calibration: turns a classifier's confidence into a probability, and that into a decision."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

BINS = 10
SUREST = 1e-12  # a confidence of 0 or 1 has no logit
WEAK_PENALTY = 100.0  # enough to keep a perfect separation finite


@dataclass(frozen=True)
class Platt:
    """Platt scaling, a logistic regression on a confidence's logit. Call it for probabilities."""

    slope: float
    intercept: float

    def __call__(self, confidence: np.ndarray) -> np.ndarray:
        return np.asarray(expit(self.slope * _logit(confidence) + self.intercept))


def fit_platt(confidence: np.ndarray, positive: np.ndarray) -> Platt:
    """Fit the Platt scaling that best predicts the true labels from a confidence."""
    fit = LogisticRegression(C=WEAK_PENALTY).fit(_logit(confidence)[:, None], positive)
    return Platt(float(fit.coef_[0, 0]), float(fit.intercept_[0]))


def best_threshold(
    probability: np.ndarray, positive: np.ndarray, most: float
) -> tuple[float, float]:
    """Find the threshold with the best F1 among those that flag at `most` this share, and its F1.

    Without that limit, a weak classifier's best F1 comes from flagging nearly everything. Where
    even the highest threshold flags more, that one is taken.
    """
    precision, recall, thresholds = precision_recall_curve(positive, probability)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    flagged = 1 - np.searchsorted(np.sort(probability), thresholds) / len(probability)
    best = np.where(flagged <= max(most, flagged[-1]), f1, -1).argmax()
    return float(thresholds[best]), float(f1[best])


def probability_bins(probability: np.ndarray) -> np.ndarray:
    """Put each probability in one of ten bins of equal width, numbered from 0."""
    return np.asarray(np.minimum(probability * BINS, BINS - 1).astype(int))


def calibration_error(probability: np.ndarray, positive: np.ndarray) -> float:
    """Compute the expected calibration error (ECE) in ten bins, or NaN if there is no row."""
    if not len(probability):
        return math.nan
    gaps = np.bincount(probability_bins(probability), probability - positive)
    return float(np.abs(gaps).sum() / len(probability))


def _logit(confidence: np.ndarray) -> np.ndarray:
    return np.asarray(logit(np.clip(confidence, SUREST, 1 - SUREST)))
