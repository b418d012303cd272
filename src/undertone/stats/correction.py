"""Corrects estimates from a model's labels with true labels on a random sample.

It is design-based supervised learning, which is prediction-powered inference with known sampling
probabilities. Each unit counts with its predicted value, and each sampled unit adds its
prediction's error, weighted by how many units it stands for. That is unbiased however poor the
predictions are, and the better they are, the narrower the interval.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from undertone.stats.bootstrap import unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.importance import cluster_folds

MIN_CLUSTERS = 10  # with a true label
MIN_PER_CLASS = 5  # true labels of a treatment
PENALTIES = np.logspace(0, 4, 9)


@dataclass(frozen=True)
class Sample:
    """Which units have true labels, and how they are clustered.

    Attributes:
        weights: For a unit with true labels, how many units it stands for. For the others, 0.
        clusters: Each unit's cluster, as a number.
        folds: Each unit's fold for cross-fitting.
    """

    weights: np.ndarray
    clusters: np.ndarray
    folds: np.ndarray

    @classmethod
    def of(
        cls, known: ArrayLike, probability: ArrayLike, clusters: ArrayLike, rng: np.random.Generator
    ) -> "Sample":
        """Describe a sample.

        Args:
            known: Whether each unit has its true labels.
            probability: Each one's chance of being drawn. The weights are scaled to add up to the
                number of units, so that those who were drawn and left blank are allowed for.
            clusters: Each unit's cluster. Clusters are independent.
            rng: Draws the folds.

        Returns:
            The sample.
        """
        inverse = np.where(np.asarray(known), 1 / np.asarray(probability, dtype=float), 0)
        weights = inverse * len(inverse) / (inverse.sum() or 1)
        return cls(weights, unit_codes(clusters), cluster_folds(clusters, rng))

    @property
    def known(self) -> np.ndarray:
        """Whether each unit has its true labels."""
        return self.weights > 0

    @property
    def known_clusters(self) -> int:
        """The number of clusters with a true label."""
        return len(np.unique(self.clusters[self.known]))

    def mean(self, true: np.ndarray, features: np.ndarray | None) -> Estimate:
        """Estimate the mean of the true values over all units.

        Args:
            true: Each unit's true value, which is read only where it is known.
            features: (units, any number), such as a model's label and its confidence, from which
                the true value is predicted. With None the sample alone is used.

        Returns:
            The estimate, with a cluster-robust interval. It is unknown for too small a sample.
        """
        if self.known_clusters < MIN_CLUSTERS or not np.ptp(true[self.known]):
            return UNKNOWN
        scores = self._corrected(self._predicted(true, features), true)
        return self._interval(scores.mean(), scores - scores.mean())

    def effect(
        self,
        treated: np.ndarray,
        outcome: np.ndarray,
        covariates: np.ndarray,
        features: np.ndarray | None,
    ) -> Estimate:
        """Estimate a treatment's effect, where it or the outcome is known only on the sample.

        It is the slope of the outcome's residuals on the treatment's, given the covariates. That
        weighs each unit by how comparable it is, and is far steadier on a few hundred labels than
        inverse propensities are. If the effect is the same for all units, it is the average effect.

        Args:
            treated: The true treatment, 0 or 1. It is read only on the sample.
            outcome: The true outcome, likewise.
            covariates: (units, any number), which are known for all.
            features: What the treatment and the outcome are predicted from. With None the
                sample alone is used.

        Returns:
            The estimate, with a cluster-robust interval. It is unknown for too small a sample.
        """
        arms = np.bincount(treated[self.known].astype(int), minlength=2)
        if self.known_clusters < MIN_CLUSTERS or arms.min() < MIN_PER_CLASS:
            return UNKNOWN
        t, y = self._predicted(treated, features).clip(0, 1), self._predicted(outcome, features)
        fitted, weights = (t, y), np.ones(len(t))
        if features is None:
            fitted, weights = (treated, outcome), self.weights
        propensity, expected = (self._fit(covariates, values, weights) for values in fitted)
        products = (treated - propensity) * (outcome - expected)
        squares = np.square(treated - propensity)
        guesses = None
        if features is not None:
            guesses = np.column_stack([(t - propensity) * (y - expected), t, y])
        guessed = self._predicted(products, guesses)
        above = self._corrected(guessed, products)
        below = self._corrected(t * (1 - 2 * propensity) + np.square(propensity), squares)
        if below.mean() <= 0:
            return UNKNOWN
        value = above.mean() / below.mean()
        # A few treated units whose outcomes happen to agree would claim too much certainty. So the
        # variance is at least that with pooled residuals, less the share that the guesses explain.
        pooled = self._variance(outcome - expected - value * (treated - propensity))
        unexplained = min(1, self._variance(products - guessed) / (self._variance(products) or 1))
        floor = unexplained * pooled * (np.square(self.weights) * squares)[self.known].sum()
        influence = (above - value * below) / below.mean()
        return self._interval(value, influence, floor / below.mean() ** 2, arms.min())

    def _variance(self, values: np.ndarray) -> float:
        return float(np.cov(values[self.known], aweights=self.weights[self.known]))

    def _corrected(self, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
        return np.asarray(predicted + self.weights * np.where(self.known, true - predicted, 0))

    def _predicted(self, true: np.ndarray, features: np.ndarray | None) -> np.ndarray:
        if features is None:
            return np.full(
                len(true), np.average(true[self.known], weights=self.weights[self.known])
            )
        return self._fit(features, true, self.weights)

    def _fit(self, features: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Predict each unit's value by a ridge regression on the other folds' weighted units."""
        x, predicted = StandardScaler().fit_transform(features), np.empty(len(values))
        for fold in np.unique(self.folds):
            rows = (self.folds != fold) & (weights > 0)
            rows = rows if rows.sum() > 1 else weights > 0
            model = RidgeCV(PENALTIES).fit(
                x[rows], values[rows], weights[rows] / weights[rows].mean()
            )
            predicted[self.folds == fold] = model.predict(x[self.folds == fold])
        return predicted

    def _interval(
        self, value: float, influence: np.ndarray, floor: float = 0, units: float = math.inf
    ) -> Estimate:
        """Use Student's t, by the labelled clusters or by `units` if those are fewer."""
        sums, clusters = np.bincount(self.clusters, influence), self.known_clusters
        variance = max(floor, float(sums @ sums) * clusters / (clusters - 1))
        reach = stdtrit(min(clusters, units) - 1, 0.975) * math.sqrt(variance) / len(influence)
        return Estimate(float(value), float(value - reach), float(value + reach))
