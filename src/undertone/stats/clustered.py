"""Cluster-robust intervals that hold when a few clusters have most of the rows.

The variance has Bell and McCaffrey's correction for each cluster's leverage, and Student's t has
Satterthwaite's degrees of freedom. Two groupings that cross, such as threads and authors, are
combined as by Cameron, Gelbach and Miller.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from undertone.stats.bootstrap import unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate


class Spread(NamedTuple):
    """An estimate's variance, and the degrees of freedom with which that is known."""

    variance: float
    freedom: float

    def around(self, value: float, tests: int = 1) -> Estimate:
        """Put an interval around a value, such that so many `tests` are all covered at 95%."""
        reach = stdtrit(self.freedom, 1 - 0.025 / tests) * math.sqrt(self.variance)
        return Estimate(float(value), float(value - reach), float(value + reach))


def clustered_spread(
    influence: np.ndarray, information: np.ndarray, groupings: Sequence[np.ndarray]
) -> Spread:
    """Estimate the variance of an estimate whose rows are dependent within clusters.

    Args:
        influence: Each row's part of the estimate's error. For a slope it is x·e / Σx², where x is
            the regressor less what the covariates predict of it, and e is the residual.
        information: How much each row bears on the estimate, in any unit. For a slope it is x².
        groupings: One or two arrays that give each row's cluster, as an integer from 0.

    Returns:
        The spread, which is NaN if one cluster has all of the information.
    """
    spreads = [_one_way(influence, information, clusters) for clusters in groupings]
    variances, freedoms = np.transpose(spreads)
    variance = variances.max()
    if len(groupings) > 1:
        first, second = groupings
        both = pd.factorize(first.astype(np.int64) * (second.max() + 1) + second)[0]
        shared = _one_way(influence, information, both).variance
        variance = np.max([variance, variances.sum() - shared])
    return Spread(float(variance), float(freedoms.min()))


def clustered_slope(x: np.ndarray, y: np.ndarray, groupings: Sequence[np.ndarray]) -> Estimate:
    """Estimate a slope through 0, with a clustered interval. An `x` of ones gives the mean."""
    if not x.any():
        return UNKNOWN
    value = x @ y / (x @ x)
    return clustered_spread(x * (y - value * x) / (x @ x), x * x, groupings).around(value)


def _one_way(influence: np.ndarray, information: np.ndarray, clusters: np.ndarray) -> Spread:
    leverage = np.bincount(clusters, information) / (information.sum() or math.nan)
    if not leverage.max() < 1 - 1e-9:
        return Spread(math.nan, math.nan)
    variance = np.square(np.bincount(clusters, influence)) @ (1 / (1 - leverage))
    crossed = np.square(leverage) / (1 - leverage)
    return Spread(variance, 1 / (leverage @ leverage + crossed.sum() ** 2 - crossed @ crossed))


def crossed_mean(
    values: ArrayLike, rows: ArrayLike, columns: ArrayLike, shift: ArrayLike | None = None
) -> Estimate:
    """Estimate a mean over the cells of a table whose rows and columns were both drawn at random.

    The variance is the two-way cluster-robust one of Cameron, Gelbach and Miller, and never less
    than either one-way variance. The interval is Student's t, by the fewer of the two kinds of
    unit. Resampling both kinds would count each cell's own noise three times.

    Args:
        values: One for each cell that was observed. Most cells may be missing.
        rows: Each value's first unit, such as its prompt.
        columns: Its second unit, such as its random direction.
        shift: Each cell's change in a covariate. If given, the estimate is the mean at no shift,
            as from `change_at_no_shift`.

    Returns:
        The estimate. It has no interval with fewer than two rows, or two columns.
    """
    outcome = np.asarray(values, dtype=float)
    design = np.ones((len(outcome), 1))
    if shift is not None and (covariate := np.asarray(shift, dtype=float)).any():
        design = np.column_stack([design, covariate])
    if not len(outcome) or np.linalg.matrix_rank(design) < design.shape[1]:
        return UNKNOWN
    weights = np.linalg.pinv(design)
    value, units = float(weights[0] @ outcome), [unit_codes(rows), unit_codes(columns)]
    freedom = min(codes.max() for codes in units)
    if not freedom or len(outcome) == design.shape[1]:
        return Estimate(value, math.nan, math.nan)
    influence = weights[0] * (outcome - design @ (weights @ outcome))
    by_row, by_column, by_cell = (
        _variance(influence, codes) for codes in (*units, np.arange(len(outcome)))
    )
    variance = max(by_row + by_column - by_cell, by_row, by_column)
    variance *= (len(outcome) - 1) / (len(outcome) - design.shape[1])
    reach = float(stdtrit(freedom, 0.975) * math.sqrt(variance))
    return Estimate(value, value - reach, value + reach)


def _variance(influence: np.ndarray, clusters: np.ndarray) -> float:
    sums = np.bincount(clusters, influence)
    return float(sums @ sums * len(sums) / (len(sums) - 1))
