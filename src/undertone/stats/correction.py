"""Corrects a share or a treatment's effect, from a model's labels, with true labels on a sample.

`regression.py` explains the correction. An effect needs more, as it is adjusted for many
confounders that are known for all units.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.balance import Balance, capped_weights
from undertone.stats.bootstrap import unit_codes
from undertone.stats.clustered import Spread
from undertone.stats.confounders import Confounders
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.prediction import cross_fitted
from undertone.stats.regression import UNSEEN_ERRORS, Guess, Rows, corrected_regression

MIN_CLUSTERS = 10  # with a true label
MIN_PER_CLASS = 5  # true labels of a treatment


@dataclass(frozen=True)
class Sample:
    """Which units have true labels, and how they are clustered.

    Attributes:
        weights: For a unit with true labels, how many units it stands for. For the others, 0.
        clusters: Each unit's cluster, as a number.
        dependence: The clusters, and any second grouping, such as the units' authors.
    """

    weights: np.ndarray
    clusters: np.ndarray
    dependence: Dependence

    @classmethod
    def of(
        cls,
        known: ArrayLike,
        probability: ArrayLike,
        clusters: ArrayLike,
        crossing: np.ndarray | None = None,
    ) -> "Sample":
        """Describe a sample.

        Args:
            known: Whether each unit has its true labels.
            probability: Each one's chance of being drawn. The weights are scaled to add up to the
                number of units, so that those who were drawn and left blank are allowed for.
            clusters: Each unit's cluster. Clusters are independent.
            crossing: Each unit's cluster in a second grouping, as an integer from 0.
        """
        inverse = np.where(np.asarray(known), 1 / np.asarray(probability, dtype=float), 0)
        weights = inverse * len(inverse) / (inverse.sum() or 1)
        codes = unit_codes(clusters)
        return cls(weights, codes, Dependence.of(codes, crossing))

    @property
    def known(self) -> np.ndarray:
        """Whether each unit has its true labels."""
        return self.weights > 0

    @property
    def known_clusters(self) -> int:
        """The number of clusters with a true label."""
        return len(np.unique(self.clusters[self.known]))

    def mean(self, true: np.ndarray, features: np.ndarray | None) -> Estimate:
        """Estimate the mean over all units of a value that is read only where it is known.

        They are predicted from (units, any number) features, such as a model's label and its
        confidence. With None the sample alone is used. Too small a sample gives no estimate.
        """
        if self.known_clusters < MIN_CLUSTERS or not np.ptp(true[self.known]):
            return UNKNOWN
        rows, ones = np.flatnonzero(self.known), np.ones((len(true), 1))
        guess = None
        if features is not None:
            guess = Guess([Rows(ones, self._predicted(true, features), ones[:, 0])])
        sampled = Rows(ones, true, self.weights).at(rows)
        extremes = Guess([sampled._replace(weights=ones[rows, 0])], np.ptp(sampled.y) ** 2 / 4)
        return corrected_regression(sampled, rows, guess, extremes, self.dependence).estimates[0]

    def effect(
        self,
        treated: np.ndarray,
        outcome: np.ndarray,
        covariates: np.ndarray,
        cues: np.ndarray | None,
        further: Confounders | None = None,
    ) -> Estimate:
        """Estimate a treatment's effect, where it or the outcome is known only on the sample.

        It is the slope of the outcome's residuals on the treatment's, given the covariates. That
        weighs each unit by how comparable it is, and is far steadier on a few hundred labels than
        inverse propensities are. If the effect is the same for all units, it is the average effect.

        Args:
            treated: The true treatment, 0 or 1. It may be NaN outside the sample.
            outcome: The true outcome, likewise.
            covariates: (units, any number), which are known for all.
            cues: What predicts the treatment and the outcome beside the covariates, such as a
                model's labels, or None.
            further: More confounders, which are known for all.

        Returns:
            The estimate, with a cluster-robust interval. It is unknown for too small a sample.
        """
        arms = np.bincount(treated[self.known].astype(int), minlength=2)
        if self.known_clusters < MIN_CLUSTERS or arms.min() < MIN_PER_CLASS:
            return UNKNOWN
        features = covariates if cues is None else np.column_stack([cues, covariates])
        is_sampled = [bool(np.isnan(true).any()) for true in (treated, outcome)]
        further = further or Confounders(self.clusters)

        def predicted(true: np.ndarray) -> np.ndarray:
            first = self._predicted(true, features)
            if not further.columns:
                return first
            # What they explain must be in the prediction, or it would not be adjusted for. They
            # get a penalty of their own, which would otherwise drown the few good cues.
            rest = self._predicted(true - first, np.hstack([*further.columns.values()]))
            return np.asarray(first + rest)

        t = predicted(treated).clip(0, 1) if is_sampled[0] else treated
        y = predicted(outcome) if is_sampled[1] else outcome
        shares = capped_weights(self.clusters)
        balance = Balance(covariates, further, self.clusters, shares)
        # The residuals of the predictions, which all units have, and those of the true values.
        t_rest, y_rest = balance.residuals(t), balance.residuals(y)
        true_t, true_y = t_rest + treated - t, y_rest + outcome - y
        contrast = balance.contrasts(t[:, None])[:, 0]
        # True values were not fitted, so their residuals are larger than they would be otherwise.
        unfitted = (1 - balance.unused) * (treated - t)
        squares = np.square(true_t) - unfitted * (treated - t)
        noise = balance.unused * t * (1 - t) * is_sampled[0]
        below = contrast * t_rest + shares * self._corrected(noise, squares - np.square(t_rest))
        errors = true_t * true_y - unfitted * (outcome - y) - t_rest * y_rest
        # These are not predicted from `t` and `y`, which betray the label that each one left out.
        usual = np.average(errors[self.known], weights=self.weights[self.known])
        above = contrast * y_rest + shares * self._corrected(usual, errors)
        if below.sum() <= 0:
            return UNKNOWN
        value = above.sum() / below.sum()
        information = np.square(shares * np.where(self.known, self.weights * true_t, t_rest))
        variance, freedom = self._spread(above - value * below, information)
        # A few treated units whose outcomes happen to agree would claim too much certainty. So the
        # variance is at least that with pooled residuals, less the share that the guesses explain.
        # A unit that stands for many counts for their square, as it does in the variance.
        pooled = self._variance(true_y - value * true_t, power=2)
        unexplained = self._variance(errors) / (self._variance(true_t * true_y) or 1)
        floor = min(1, unexplained) * pooled * information[self.known].sum()
        # What one wrong label would add: of the treatment, and of the outcome.
        changes = pooled + value**2, self._variance(true_t) * 4 * self._variance(outcome)
        unseen = self._unseen(np.dot(is_sampled, changes), shares)
        variance = max(variance / balance.unused_by_slopes, floor, unseen) / below.sum() ** 2
        return Spread(variance, min(freedom, arms.min() - 1)).around(value)

    def _unseen(self, squared_error: float, shares: np.ndarray | float = 1) -> float:
        """The variance of a total, from errors of this size that the sample may have missed."""
        stands_for = np.average(self.weights * shares, weights=self.weights * shares)
        return float(UNSEEN_ERRORS * squared_error * max(0, stands_for * (stands_for - 1)))

    def _spread(self, influence: np.ndarray, information: np.ndarray) -> Spread:
        variance, freedom = self.dependence.spread(influence, information)
        return Spread(variance, min(freedom, self.known_clusters - 1))

    def _variance(self, values: np.ndarray, power: int = 1) -> float:
        return float(np.cov(values[self.known], aweights=self.weights[self.known] ** power))

    def _corrected(self, predicted: np.ndarray | float, true: np.ndarray) -> np.ndarray:
        return np.asarray(predicted + self.weights * np.where(self.known, true - predicted, 0))

    def _predicted(self, true: np.ndarray, features: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(self.known)
        return cross_fitted(true[rows], features, rows, weights=self.weights[rows])
