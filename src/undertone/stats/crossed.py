"""An interval for observations that are clustered in two ways, such as by prompt and direction."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from undertone.stats.bootstrap import unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate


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
