"""Corrects estimates from a model's labels with true labels on a random sample.

It is design-based supervised learning, which is prediction-powered inference with known sampling
probabilities. Each unit counts with its predicted value, and each sampled unit adds its
prediction's error, weighted by how many units it stands for. That is unbiased however poor the
predictions are, and the better they are, the narrower the interval.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from undertone.stats.balance import Balance, capped_weights
from undertone.stats.bootstrap import unit_codes
from undertone.stats.clustered import Spread
from undertone.stats.confounders import Confounders
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.importance import cluster_folds

MIN_CLUSTERS = 10  # with a true label
MIN_PER_CLASS = 5  # true labels of a treatment
# A sample that shows no error of the model does not show that there are none. So a variance allows
# for this many that were not seen, which keeps its upper end near Poisson's exact one.
UNSEEN_ERRORS = 3
PENALTIES = np.logspace(0, 4, 9)


@dataclass(frozen=True)
class Sample:
    """Which units have true labels, and how they are clustered.

    Attributes:
        weights: For a unit with true labels, how many units it stands for. For the others, 0.
        clusters: Each unit's cluster, as a number.
        folds: Each unit's fold for cross-fitting.
        dependence: The clusters, and any second grouping, such as the units' authors.
    """

    weights: np.ndarray
    clusters: np.ndarray
    folds: np.ndarray
    dependence: Dependence

    @classmethod
    def of(
        cls,
        known: ArrayLike,
        probability: ArrayLike,
        clusters: ArrayLike,
        rng: np.random.Generator,
        crossing: np.ndarray | None = None,
    ) -> "Sample":
        """Describe a sample.

        Args:
            known: Whether each unit has its true labels.
            probability: Each one's chance of being drawn. The weights are scaled to add up to the
                number of units, so that those who were drawn and left blank are allowed for.
            clusters: Each unit's cluster. Clusters are independent.
            rng: Draws the folds.
            crossing: Each unit's cluster in a second grouping, as an integer from 0.
        """
        inverse = np.where(np.asarray(known), 1 / np.asarray(probability, dtype=float), 0)
        weights = inverse * len(inverse) / (inverse.sum() or 1)
        codes = unit_codes(clusters)
        return cls(weights, codes, cluster_folds(clusters, rng), Dependence.of(codes, crossing))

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
        scores = self._corrected(self._predicted(true, features), true)
        variance, freedom = self._spread(
            (scores - scores.mean()) / len(scores), 1 + self.weights**2
        )
        variance += self._unseen(np.ptp(true[self.known]) ** 2) / len(scores) ** 2
        return Spread(variance, freedom).around(scores.mean())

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
        # A true treatment was not fitted, so its residual is larger than it would be if it were.
        squares = np.square(true_t) - (1 - balance.unused) * np.square(treated - t)
        noise = balance.unused * t * (1 - t) * is_sampled[0]
        below = contrast * t_rest + shares * self._corrected(noise, squares - np.square(t_rest))
        errors = true_t * true_y - t_rest * y_rest
        guessed = self._predicted(errors, np.column_stack([t_rest * y_rest, t, y]))
        above = contrast * y_rest + shares * self._corrected(guessed, errors)
        if below.sum() <= 0:
            return UNKNOWN
        value = above.sum() / below.sum()
        information = np.square(shares * np.where(self.known, self.weights * true_t, t_rest))
        variance, freedom = self._spread(above - value * below, information)
        # A few treated units whose outcomes happen to agree would claim too much certainty. So the
        # variance is at least that with pooled residuals, less the share that the guesses explain.
        pooled = self._variance(true_y - value * true_t)
        unexplained = self._variance(errors - guessed) / (self._variance(true_t * true_y) or 1)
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

    def _variance(self, values: np.ndarray) -> float:
        return float(np.cov(values[self.known], aweights=self.weights[self.known]))

    def _corrected(self, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
        return np.asarray(predicted + self.weights * np.where(self.known, true - predicted, 0))

    def _predicted(self, true: np.ndarray, features: np.ndarray | None) -> np.ndarray:
        if features is None:
            return np.full(
                len(true), np.average(true[self.known], weights=self.weights[self.known])
            )
        x, predicted = StandardScaler().fit_transform(features), np.empty(len(true))
        for fold in np.unique(self.folds):  # each is predicted by a ridge regression on the others
            rows = (self.folds != fold) & self.known
            rows = rows if rows.sum() > 1 else self.known
            weights = self.weights[rows] / self.weights[rows].mean()
            model = RidgeCV(PENALTIES).fit(x[rows], true[rows], weights)
            predicted[self.folds == fold] = model.predict(x[self.folds == fold])
        return predicted
