"""Least-squares regression on a continuous line with two bends."""

from dataclasses import dataclass

import numpy as np

from undertone.status import Status

CANDIDATES = 100  # breakpoints are sought among this many quantiles of x
MIN_ROWS_PER_SEGMENT = 5


@dataclass(frozen=True)
class SegmentedFit:
    """y = intercept + slope·x + bend1·max(0, x − b1) + bend2·max(0, x − b2)."""

    b1: float
    b2: float
    intercept: float
    slope: float
    bend1: float
    bend2: float
    rss: float

    def predict(self, x: np.ndarray) -> np.ndarray:
        coefficients = np.array([self.intercept, self.slope, self.bend1, self.bend2])
        return np.asarray(_design(x, np.array([self.b1, self.b2])) @ coefficients)


def fit_segmented(x: np.ndarray, y: np.ndarray, min_share: float) -> SegmentedFit | Status:
    """The best pair b1 < b2 that leaves `min_share` of the rows in each segment, or why none is.

    A pair is found in any data that varies, so a fit is no evidence that there is a break.
    """
    knots, pairs = _candidates(x, min_share)
    if not len(pairs):
        return Status.TOO_FEW
    if not np.ptp(y):
        return Status.CONSTANT
    # Every pair's normal equations are four rows and columns of one Gram matrix.
    design = _design(x, knots)
    columns = np.column_stack([np.tile([0, 1], (len(pairs), 1)), pairs + 2])
    grams = (design.T @ design)[columns[:, :, None], columns[:, None, :]]
    moments = (design.T @ y)[columns]
    coefficients = np.linalg.solve(grams, moments[..., None])[..., 0]
    best = (coefficients * moments).sum(axis=1).argmax()
    residuals = y - design[:, columns[best]] @ coefficients[best]
    b1, b2 = knots[pairs[best]].tolist()
    intercept, slope, bend1, bend2 = coefficients[best].tolist()
    return SegmentedFit(b1, b2, intercept, slope, bend1, bend2, float(residuals @ residuals))


def _candidates(x: np.ndarray, min_share: float) -> tuple[np.ndarray, np.ndarray]:
    """Observed values to bend at, and the index pairs that leave every segment enough rows."""
    if not len(x):
        return np.empty(0), np.empty((0, 2), dtype=int)
    knots = np.unique(np.quantile(x, np.linspace(0, 1, CANDIDATES + 1), method="lower"))
    knots = knots[knots > x.min()]  # a bend at the minimum is the line itself
    up_to = np.searchsorted(np.sort(x), knots, side="right")
    first, second = np.triu_indices(len(knots), k=1)
    sizes = np.array([up_to[first], up_to[second] - up_to[first], len(x) - up_to[second]])
    allowed = (sizes >= max(min_share * len(x), MIN_ROWS_PER_SEGMENT)).all(axis=0)
    return knots, np.column_stack([first, second])[allowed]


def _design(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones_like(x), x, np.maximum(0, x[:, None] - knots)])
