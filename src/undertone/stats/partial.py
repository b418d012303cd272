"""A regression's slope on one predictor, beside smooth curves and any number of levels."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsmr

from undertone.stats.clustered import Spread
from undertone.stats.confounders import orthonormal
from undertone.stats.dependence import Dependence

LEAST_LEFT = 1e-4  # of a standard deviation. Less is the solver's error


def partial_slope(
    outcome: np.ndarray,
    predictor: np.ndarray,
    curves: np.ndarray,
    levels: Sequence[np.ndarray],
    dependence: Dependence,
) -> tuple[float, Spread]:
    """Estimate a predictor's coefficient in a linear regression with fixed effects.

    Args:
        outcome: One for each row.
        predictor: One for each row.
        curves: The numeric covariates, as (rows, any number). They may be collinear.
        levels: The categorical ones, of which there must be one. Each numbers the rows' levels from
            0. They may have as many levels as rows, as no dense matrix is made of them.
        dependence: The rows' clusters.

    Returns:
        The slope and its cluster-robust spread. Both are NaN if the covariates leave nothing of the
        outcome or of the predictor.
    """
    basis = orthonormal(curves)
    y, x = (_residuals(each, basis, levels) for each in (outcome, predictor))
    # A row that is alone in a level is fitted exactly, and counts for nothing.
    shared = np.all([np.bincount(level)[level] > 1 for level in levels], axis=0)
    # Levels that lie within clusters cost the clusters' sums no degree of freedom.
    counts = [
        len(np.unique(each[shared])) - 1 for each in levels if not _is_nested(each, dependence)
    ]
    n = int(shared.sum())
    freedom = n - basis.shape[1] - sum(counts) - 1
    if freedom < 2 or any(
        left.std() <= LEAST_LEFT * whole.std() for left, whole in [(y, outcome), (x, predictor)]
    ):
        return math.nan, Spread(math.nan, math.nan)
    slope = float(x @ y / (x @ x))
    spread = dependence.spread(x * (y - slope * x) / (x @ x), x * x)
    return slope, Spread(spread.variance * n / freedom, min(spread.freedom, freedom))


def _residuals(values: np.ndarray, basis: np.ndarray, levels: Sequence[np.ndarray]) -> np.ndarray:
    """Absorb the levels exactly.

    The sweeps of `Balance` serve hundreds of columns at once, but can leave 2% of a column that two
    loosely linked sets of levels explain, which is far above `LEAST_LEFT`.
    """
    rows = np.arange(len(values))
    dummies = sparse.hstack(
        [sparse.csr_array((np.bincount(each)[each] ** -0.5, (rows, each))) for each in levels]
    ).tocsr()
    transposed = dummies.T

    def beyond_curves(vector: np.ndarray) -> np.ndarray:
        return np.asarray(vector - basis @ (basis.T @ vector))

    design = LinearOperator(
        dummies.shape,
        lambda effects: beyond_curves(dummies @ effects),
        lambda vector: transposed @ beyond_curves(vector),
        dtype=float,
    )
    left = beyond_curves(values - values.mean())
    return np.asarray(left - design @ lsmr(design, left, atol=1e-9, btol=1e-9, maxiter=1000)[0])


def _is_nested(level: np.ndarray, dependence: Dependence) -> bool:
    """Tell whether some grouping splits none of the levels, or only one that pools stray rows."""
    first = np.zeros(level.max() + 1, int)
    first[level] = np.arange(len(level))
    split = (level[clusters != clusters[first[level]]] for clusters in dependence.groupings)
    return any(len(np.unique(each)) <= 1 for each in split)
