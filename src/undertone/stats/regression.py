"""A linear or logistic regression on labels that people gave for a sample, and that are guessed.

Each unit counts with its guess. Each sampled unit adds how its true row differs from that guess, as
many times as the units that it stands for. That is unbiased however poor the guesses are, and the
better they are, the narrower the interval. It is design-based supervised learning, or
prediction-powered inference with known chances.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.special import expit, ndtri, stdtrit

from undertone.stats.clustered import Spread
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate

# A sample that shows no error of the model does not show that there are none. So an interval allows
# for this many that were not seen, which keeps its upper end near Poisson's exact one.
UNSEEN_ERRORS = 3
NEWTON_STEPS, CONVERGED = 30, 1e-8
LEAST_FREEDOM = 1.5  # a term with fewer degrees rests on a label or a cluster or two
SINGULAR = 1e-10  # the least eigenvalue of a correlation matrix that counts as more than 0


class Rows(NamedTuple):
    """A regression's predictors as (rows, terms), its outcome, and each row's weight."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Rows":
        """Keep the rows at some positions."""
        return Rows(self.x[rows], self.y[rows], self.weights[rows])


class Solution(NamedTuple):
    """A regression's coefficients, with the inverse of its Hessian."""

    coefficients: np.ndarray
    inverse: np.ndarray
    logistic: bool

    def influence(self, rows: Rows) -> np.ndarray:
        """Give each weighted row's part in the error of each coefficient, as (rows, terms)."""
        residuals = rows.y - _mean(rows.x, self.coefficients, self.logistic)
        return np.asarray(rows.x @ self.inverse * (rows.weights * residuals)[:, None])


class Guess(NamedTuple):
    """What the units' rows may be.

    Attributes:
        forms: One for each value that the labelled predictors may take, with its probability as the
            weight. Without such predictors there is one. All have the expected outcome.
        variance: The outcome's variance around that, which is 0 if it is known.
    """

    forms: Sequence[Rows]
    variance: np.ndarray | float = 0.0

    def uncertainty(self, solution: Solution) -> np.ndarray:
        """Give the variance of each unit's influence on each coefficient, as (units, terms)."""
        total, mean = np.zeros((2, *self.forms[0].x.shape))
        for x, y, weights in self.forms:
            influence = solution.influence(Rows(x, y, np.ones(len(y))))
            by_outcome = np.square(x @ solution.inverse) * np.reshape(self.variance, (-1, 1))
            total += weights[:, None] * (np.square(influence) + by_outcome)
            mean += weights[:, None] * influence
        return np.asarray((total - np.square(mean)).clip(min=0))


class Fit(NamedTuple):
    """Each coefficient's estimate, and the share of its variance that more labels would remove."""

    estimates: list[Estimate]
    reducible: np.ndarray


def solve(parts: Sequence[Rows], logistic: bool) -> Solution | None:
    """Fit to all the parts together, whose weights may be negative. None if nothing fits best."""
    coefficients = np.zeros(parts[0].x.shape[1])
    for _ in range(NEWTON_STEPS):
        hessian, gradient = 0.0, 0.0
        for x, y, weights in parts:
            mean = _mean(x, coefficients, logistic)
            curvature = weights * mean * (1 - mean) if logistic else weights
            hessian, gradient = hessian + x.T * curvature @ x, gradient + (y - mean) * weights @ x
        if not _is_definite(np.asarray(hessian)):
            return None
        coefficients = coefficients + (step := (inverse := np.linalg.inv(hessian)) @ gradient)
        if not logistic or np.abs(step).max() < CONVERGED:
            return Solution(coefficients, inverse, logistic)
    return None


def plain_regression(rows: Rows, dependence: Dependence, logistic: bool = False) -> Fit:
    """Fit to rows that are all taken as true, with cluster-robust intervals."""
    if (solution := solve([rows], logistic)) is None:
        return _unknown(rows)
    influence, information = solution.influence(rows), np.square(rows.x @ solution.inverse)
    estimates = [
        _spread(dependence, influence[:, term], information[:, term]).around(value)
        for term, value in enumerate(solution.coefficients)
    ]
    return Fit(estimates, np.zeros(len(estimates)))


def corrected_regression(
    true: Rows,
    positions: np.ndarray,
    guess: Guess | None,
    extremes: Guess,
    dependence: Dependence,
    logistic: bool = False,
) -> Fit:
    """Fit to the guessed rows of all units, corrected by the true rows of a sample.

    Args:
        true: The sample's rows, each weighted by how many units it stands for.
        positions: Where they are among the units.
        guess: The rows of all units, of which none may rest on its own true row. With None, the
            sample is used alone.
        extremes: For the sample, the most different rows that each unit could have had, as equally
            likely. They say how much one label can change.
        dependence: The clusters of all units.
        logistic: Whether the regression is logistic, or else linear.
    """
    forms = guess.forms if guess else []
    undone = [
        (some := form.at(positions))._replace(weights=-some.weights * true.weights)
        for form in forms
    ]
    if (solution := solve([*forms, true, *undone], logistic)) is None:
        return _unknown(true)
    influence = errors = sum(map(solution.influence, undone), solution.influence(true))
    swings = 4 * extremes.uncertainty(solution)
    information = swings * np.square(true.weights)[:, None]
    spreads = dependence if guess else dependence.among(positions)
    if guess:
        influence = sum(map(solution.influence, forms[1:]), solution.influence(forms[0]))
        influence[positions] += errors
    estimates, reducible, unsampled = [], [], 1 - 1 / true.weights.clip(min=1)
    is_checked = _is_seen(np.vstack([form.x for form in extremes.forms]))
    for term, value in enumerate(np.where(is_checked, solution.coefficients, np.nan)):
        bearing, own = np.zeros(len(influence)), errors[:, term] * unsampled
        bearing[positions if guess else slice(None)] = (sizes := information[:, term])
        variance, freedom = _spread(spreads, influence[:, term], bearing)
        by_sample = own @ errors[:, term]
        variance = np.maximum(variance, by_sample)  # which a few clusters may hide
        unseen = UNSEEN_ERRORS * (np.square(sizes) @ unsampled) / (sizes.sum() or math.nan)
        skew = np.sum(own**3) / variance if variance else 0
        estimates.append(_score_interval(value, variance, freedom, skew, unseen))
        reducible.append(min(1, max(by_sample, unseen) / (max(variance, unseen) or 1)))
    return Fit(estimates, np.array(reducible))


def _spread(dependence: Dependence, influence: np.ndarray, information: np.ndarray) -> Spread:
    spread = dependence.spread(influence, information)
    return spread if spread.freedom >= LEAST_FREEDOM else Spread(math.nan, math.nan)


def _is_seen(x: np.ndarray) -> np.ndarray:
    """Flag the terms that these rows determine. The others would be the guesses' alone."""
    x = x / np.where(x.any(axis=0), np.linalg.norm(x, axis=0), 1)
    return np.asarray(np.square(null_space(x.T @ x, SINGULAR)).sum(axis=1) < 1e-6)


def _score_interval(
    value: float, variance: float, freedom: float, skew: float, unseen: float
) -> Estimate:
    """Let the variance grow by `skew` times the distance, as Wilson's interval does for a share."""
    normal = ndtri(0.975)
    shift = normal**2 * skew / 2
    square = np.maximum(stdtrit(freedom, 0.975) ** 2 * variance, normal**2 * unseen)
    reach = math.sqrt(square + shift**2)
    return Estimate(float(value), float(value + shift - reach), float(value + shift + reach))


def _mean(x: np.ndarray, coefficients: np.ndarray, logistic: bool) -> np.ndarray:
    return np.asarray(expit(x @ coefficients) if logistic else x @ coefficients)


def _is_definite(hessian: np.ndarray) -> bool:
    if not (np.diag(hessian) > 0).all():
        return False
    scales = np.sqrt(np.diag(hessian))
    return bool(np.linalg.eigvalsh(hessian / np.outer(scales, scales))[0] > SINGULAR)


def _unknown(rows: Rows) -> Fit:
    return Fit([UNKNOWN] * rows.x.shape[1], np.full(rows.x.shape[1], math.nan))
