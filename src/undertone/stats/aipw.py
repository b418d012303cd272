"""The cross-fitted doubly robust estimate of a binary treatment's average effect.

It is augmented inverse propensity weighting (AIPW) with the targeting step of TMLE, which keeps
each arm's mean within the outcome's range. It is consistent if either the logistic propensity
model or the linear outcome model is right. Given further confounders, the outcome model is one
regression with those weights, which balances every covariate exactly and is doubly robust too. Its
time is linear in the units.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from undertone.stats.balance import Balance, capped_weights
from undertone.stats.bootstrap import unit_codes
from undertone.stats.clustered import Spread
from undertone.stats.confounders import Confounders
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.importance import cluster_folds

TRIM = 0.02  # a unit whose chance of either arm is lower is left out
MIN_PER_ARM = 10  # clusters, and also units after weighting
# Priors on standardised covariates, which matter only with few units: a log odds ratio has a
# variance of 0.1, and all covariates together explain a quarter of the outcome's variance.
PROPENSITY_VARIANCE, RIDGE_PER_COVARIATE = 0.1, 3.0
EDGE = 0.005  # of the outcome's range: an expected outcome keeps this far from its ends
LARGEST_STEP = 15.0  # in log odds


class Overlap(NamedTuple):
    """How comparable the treated and the untreated units are.

    Attributes:
        kept: The units that the estimate is about.
        trimmed: The units that were left out, as one of the arms was too unlikely for them.
        trimmed_treated: The treated among those.
        effective_treated: Kish's effective sample size of the weighted treated units that are kept.
    """

    kept: int
    trimmed: int
    trimmed_treated: int
    effective_treated: float


@dataclass(frozen=True)
class Aipw:
    """The two cross-fitted models' predictions for each unit, as `fit_aipw` gives them.

    Attributes:
        treated: Whether the unit was treated.
        outcome: Its outcome, scaled to lie between 0 and 1.
        span: The outcome's range, in its own units.
        clusters: Its cluster, as a number.
        propensity: Its chance of being treated.
        expected: (2, units): its scaled outcome without the treatment, and with it.
        kept: Whether it is left after trimming.
        covariates: (units, features): its covariates, standardised.
        slope_covariance: That of each arm's penalised outcome model, for residuals whose variance
            is 1. With `further` there is no such model.
        further: What is balanced exactly beside the covariates, or None if nothing is.
        dependence: The clusters, and any second grouping, such as the units' authors.
    """

    treated: np.ndarray
    outcome: np.ndarray
    span: float
    clusters: np.ndarray
    propensity: np.ndarray
    expected: np.ndarray
    kept: np.ndarray
    covariates: np.ndarray
    slope_covariance: list[np.ndarray]
    further: Confounders | None
    dependence: Dependence

    @cached_property
    def shares(self) -> np.ndarray:
        """How much each unit counts in the average: 1, or less in a cluster that would dominate."""
        return capped_weights(self.clusters)

    @cached_property
    def weights(self) -> np.ndarray:
        """For each unit, its share over the chance of the arm that it is in."""
        chances = np.where(self.treated, self.propensity, 1 - self.propensity)
        return np.asarray(self.shares / chances)

    @property
    def overlap(self) -> Overlap:
        """The overlap diagnostics."""
        counts = (self.kept.sum(), (~self.kept).sum(), (~self.kept & self.treated).sum())
        kept, trimmed, trimmed_treated = map(int, counts)
        effective = _effective_size(self.weights[self.kept & self.treated])
        return Overlap(kept, trimmed, trimmed_treated, effective)

    def effect(self, among: ArrayLike = True) -> Estimate:
        """Estimate the average effect on the kept units, or on a subgroup of them.

        The subgroup must not depend on the treatment. The cluster-robust 95% interval lies within
        what the outcome's range allows. All is NaN if the outcome is constant, or if an arm has
        fewer than ten clusters or an effective size under ten.
        """
        rows = self.kept & np.asarray(among, dtype=bool)
        arms = [rows & ~self.treated, rows & self.treated]
        clusters = min(len(np.unique(self.clusters[arm])) for arm in arms)
        size = min(_effective_size(self.weights[arm]) for arm in arms)
        if min(clusters, size) < MIN_PER_ARM or not np.ptp(self.outcome[rows]):
            return UNKNOWN
        differences, residuals = self._target(rows)
        inside, treated = rows[self.kept], self.treated[self.kept]
        terms = np.column_stack([treated & inside, treated & ~inside, inside]).astype(float)
        terms = terms[:, :1] if inside.all() else terms
        contrasts = self._balance.contrasts(terms)
        contrasts = contrasts @ np.linalg.pinv(terms.T @ contrasts, 1e-6)
        signed, left = contrasts[:, 0], contrasts.T @ residuals
        # The categories may leave almost no treated unit with an untreated one to compare with.
        if abs(signed @ terms[:, 0] - 1) > 1e-3 or signed @ signed > 4 / MIN_PER_ARM:
            return UNKNOWN
        shares = np.where(rows, self.shares, 0)[self.kept] / self.shares[rows].sum()
        average, residuals = shares @ differences, self._balance.residuals(residuals - terms @ left)
        influence = shares * (differences - average) + signed * residuals
        variance, freedom = self.dependence.among(self.kept).spread(influence, np.square(signed))
        noise = np.square(residuals[inside]).mean() / self._balance.unused
        noise = max(noise, inside.all() / 4 / len(signed))  # a perfect fit is no certainty
        # A small arm whose outcomes happen to agree would claim too much certainty, so the
        # variance is at least that of independent units with the pooled residuals.
        variance = max(variance / self._balance.unused_by_slopes, signed @ signed * noise)
        # Where the weights leave an arm unlike the rest, its outcome model must bridge the gap.
        arm_weights = -signed * ~treated, signed * treated
        for weights, covariance in zip(arm_weights, self.slope_covariance, strict=False):
            gap = (shares - weights) @ self.covariates[self.kept]
            variance += noise * gap @ covariance @ gap
        value = np.clip(average + left[0], EDGE - 1, 1 - EDGE)
        reach = Spread(variance, freedom).around(0).ci_high
        # On Fisher's z scale, the ends cannot pass −1 or 1.
        ends = np.tanh(np.arctanh(value) + np.array([0, -reach, reach]) / (1 - value**2))
        return Estimate(*map(float, self.span * ends))

    def robustness_value(self, effect: float) -> float:
        """Compute how strong an unmeasured confounder must be to explain an effect away.

        That is the share of what the covariates leave unexplained, in both the outcome and the
        treatment's weights, that it would have to explain. It solves the bound of Chernozhukov,
        Cinelli and others on omitted variable bias. The effect is in the outcome's units.
        """
        if math.isnan(effect):
            return math.nan
        residuals = self._balance.residuals(self._target(self.kept)[1])
        scale = np.square(residuals).mean() * np.square(self.weights[self.kept]).mean()
        f2 = (effect / self.span) ** 2 / scale
        return float(2 / (1 + math.sqrt(1 + 4 / f2))) if f2 else 0.0

    @cached_property
    def _balance(self) -> Balance:
        further = (self.further or Confounders(self.clusters)).take(self.kept)
        covariates = self.covariates[self.kept, : None if self.further else 0]
        return Balance(covariates, further, self.clusters[self.kept], self.weights[self.kept])

    def _target(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Shift each arm's predictions until its weighted residuals sum to 0 over `rows`.

        Returns the predicted effect and the residual of each unit that is kept.
        """
        arms = rows & ~self.treated, rows & self.treated
        without, given = (
            expit(odds + _step(odds[arm], self.outcome[arm], self.weights[arm]))
            for odds, arm in zip(logit(self.expected), arms, strict=True)
        )
        residuals = self.outcome - np.where(self.treated, given, without)
        return (given - without)[self.kept], residuals[self.kept]


def fit_aipw(
    covariates: ArrayLike,
    treated: ArrayLike,
    outcome: ArrayLike,
    clusters: ArrayLike,
    rng: np.random.Generator,
    further: Confounders | None = None,
    crossing: np.ndarray | None = None,
) -> Aipw | None:
    """Cross-fit the propensity and the outcome, and trim the units that lack overlap.

    A unit is trimmed if its chance of either arm is under 0.02. For an arm with under 4% of the
    units, the limit is half of its share.

    Args:
        covariates: (units, features), all settled before the treatment.
        treated: Whether each unit was treated.
        outcome: Each unit's outcome: yes or no, or any number.
        clusters: Each unit's cluster. Clusters are independent, and none is split between folds.
        rng: Draws the folds.
        further: Confounders that are too many for a penalised model. With these, they and the
            covariates are balanced exactly.
        crossing: Each unit's cluster in a second grouping, as an integer from 0.

    Returns:
        The fit, or None if the outcome is constant or an arm has fewer than ten clusters.

    Raises:
        ValueError: If a treatment or an outcome is missing.
    """
    given, y = np.asarray(treated, dtype=float), np.asarray(outcome, dtype=float)
    if not (np.isin(given, (0, 1)).all() and np.isfinite(y).all()):
        raise ValueError("each unit needs a treatment of 0 or 1, and a finite outcome")
    arms, units = [given == 0, given == 1], unit_codes(clusters)
    if min(len(np.unique(units[arm])) for arm in arms) < MIN_PER_ARM or not np.ptp(y):
        return None
    folds = cluster_folds(units, rng)
    if any(len(np.unique(folds[arm])) < 2 for arm in arms):
        return None
    x = np.ascontiguousarray(StandardScaler().fit_transform(np.asarray(covariates, dtype=float)))
    scaled = (y - y.min()) / np.ptp(y)
    propensity, expected = np.empty(len(x)), np.full((2, len(x)), scaled.mean())
    modelled = [] if further else arms  # or else the regression that balances is the outcome model
    selection = LogisticRegression(C=PROPENSITY_VARIANCE, solver="newton-cholesky", warm_start=True)
    regression = Ridge(RIDGE_PER_COVARIATE * x.shape[1])
    for fold in np.unique(folds):
        held = folds == fold
        propensity[held] = selection.fit(x[~held], given[~held]).predict_proba(x[held])[:, 1]
        for predictions, arm in zip(expected, modelled, strict=False):
            predictions[held] = regression.fit(x[arm & ~held], scaled[arm & ~held]).predict(x[held])
    untreated_limit, treated_limit = (min(TRIM, arm.mean() / 2) for arm in arms)
    kept = (propensity >= treated_limit) & (1 - propensity >= untreated_limit)
    propensity = propensity.clip(treated_limit, 1 - untreated_limit)  # no weight is infinite
    # One outlier, such as a viral post's score, can put all other outcomes within the edge.
    expected = expected.clip(min(EDGE, scaled.mean() / 10), 1 - min(EDGE, (1 - scaled.mean()) / 10))
    slopes = [_slope_covariance(x[arm], regression.alpha) for arm in modelled]
    fitted = propensity, expected, kept, x, slopes, further
    return Aipw(arms[1], scaled, float(np.ptp(y)), units, *fitted, Dependence.of(units, crossing))


def _slope_covariance(x: np.ndarray, penalty: float) -> np.ndarray:
    """A ridge penalty is a prior, and this is the posterior's, so it covers the shrinkage too."""
    centred = x - x.mean(axis=0)
    return np.linalg.inv(centred.T @ centred + penalty * np.eye(x.shape[1]))


def _step(log_odds: np.ndarray, outcome: np.ndarray, weights: np.ndarray) -> float:
    def residual(step: float) -> float:
        return float(weights @ (outcome - expit(log_odds + step)))

    if residual(-LARGEST_STEP) * residual(LARGEST_STEP) > 0:  # all outcomes are at one end
        return math.copysign(LARGEST_STEP, residual(0))
    return float(brentq(residual, -LARGEST_STEP, LARGEST_STEP))


def _effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum()) if len(weights) else 0.0
