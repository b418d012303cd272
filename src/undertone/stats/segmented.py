"""Segmented regression: a continuous piecewise-linear fit with two breakpoints, and its test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.estimate import Estimate, percentile_interval
from undertone.status import Status

CANDIDATES = 100  # breakpoints are sought among this many quantiles of x
MIN_ROWS_PER_SEGMENT = 5
LINE, CUBIC = 1, 3  # the degrees of the two null curves
SINGULAR = 1e-12  # of a determinant, relative to the largest that it could be


@dataclass(frozen=True)
class SegmentedFit:
    """The fit y = intercept + slope·x + bend1·max(0, x − b1) + bend2·max(0, x − b2).

    Attributes:
        b1: The lower breakpoint.
        b2: The upper breakpoint.
        intercept: The first segment's value at 0.
        slope: The first segment's slope.
        bend1: The change of slope at b1.
        bend2: The change of slope at b2.
        rss: The residual sum of squares.
    """

    b1: float
    b2: float
    intercept: float
    slope: float
    bend1: float
    bend2: float
    rss: float

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Give the fitted values."""
        coefficients = np.array([self.intercept, self.slope, self.bend1, self.bend2])
        return np.asarray(_design(x, np.array([self.b1, self.b2])) @ coefficients)


@dataclass(frozen=True)
class BreakpointTest:
    """The result of testing two breakpoints against a polynomial null.

    Attributes:
        gain: The R² that the best two breakpoints add to the null curve.
        null_gains: What they add in each data set that was drawn from that curve.
    """

    gain: float
    null_gains: np.ndarray

    @property
    def p(self) -> float:
        """The one-sided p-value, in which the observed data count as a draw."""
        return float((1 + (self.null_gains >= self.gain).sum()) / (1 + len(self.null_gains)))


@dataclass(frozen=True)
class BreakpointIntervals:
    """Bootstrap intervals from repeating the search for the breakpoints on resamples.

    Attributes:
        b1: The lower breakpoint.
        b2: The upper breakpoint.
        gain: The gain in R² over a straight line.
    """

    b1: Estimate
    b2: Estimate
    gain: Estimate


def fit_segmented(x: np.ndarray, y: np.ndarray, min_share: float) -> SegmentedFit | Status:
    """Fit a segmented regression by least squares, searching percentiles for its breakpoints.

    Each of the three segments must hold `min_share` of the rows. A pair is found in any data that
    varies, so a fit is no evidence that there is a break. In place of a fit it may give the reason
    that there is none: `too_few` or `constant`.
    """
    knots, pairs = _candidates(x, min_share)
    if not len(pairs):
        return Status.TOO_FEW
    if not np.ptp(y):
        return Status.CONSTANT
    (best,), _ = _search(
        np.column_stack([_design(x, knots), y]), len(knots), np.ones(len(x)), pairs
    )
    design = _design(x, knots[pairs[best]])
    coefficients = np.linalg.lstsq(design, y)[0]
    b1, b2 = knots[pairs[best]].tolist()
    intercept, slope, bend1, bend2 = coefficients.tolist()
    rss = float(((y - design @ coefficients) ** 2).sum())
    return SegmentedFit(b1, b2, intercept, slope, bend1, bend2, rss)


def bootstrap_breakpoints(
    x: np.ndarray, y: np.ndarray, clusters: ArrayLike, min_share: float, bootstrap: Bootstrap
) -> list[BreakpointIntervals]:
    """Give each outcome's breakpoints and gain their intervals, from `resample_breakpoints`."""
    return [
        BreakpointIntervals(*(percentile_interval(draws[0], draws[1:]) for draws in outcome))
        for outcome in resample_breakpoints(x, y, clusters, min_share, bootstrap)
    ]


def resample_breakpoints(
    x: np.ndarray, y: np.ndarray, clusters: ArrayLike, min_share: float, bootstrap: Bootstrap
) -> np.ndarray:
    """Search for the breakpoints again in resamples of the clusters, among the same candidates.

    `fit_segmented` must be able to fit the data. `y` may have a column for each of several
    outcomes, which cost little more than one and share their resamples. Each outcome gets three
    rows: b1, b2 and the gain in R². A row has the observed value, and then each resample's.
    """
    knots, pairs = _candidates(x, min_share)
    columns, units = np.column_stack([_design(x, knots), y]), unit_codes(clusters)
    weightings = [np.ones(units.max() + 1), *bootstrap.counts(units)]
    searches = (_search(columns, len(knots), weights[units], pairs) for weights in weightings)
    found = np.array([np.column_stack([knots[pairs[best]], gains]) for best, gains in searches])
    return found.transpose(1, 2, 0)


def breakpoint_test(
    x: np.ndarray,
    y: np.ndarray,
    clusters: ArrayLike,
    min_share: float,
    bootstrap: Bootstrap,
    degree: int,
) -> BreakpointTest:
    """Test two breakpoints against a polynomial of some `degree`, by the wild cluster bootstrap.

    It gives the observed gain in R² and its null distribution, for data that `fit_segmented` can
    fit. Each draw flips the signs of whole clusters' residuals and searches for the breakpoints
    again. So the null allows for the search, and keeps the unequal variances of right and wrong
    answers.
    """
    knots, pairs = _candidates(x, min_share)
    curve = orth(np.vander((x - x.mean()) / x.std(), degree + 1))
    hinges = _design(x, knots)[:, 2:]
    bends, residuals = (part - curve @ (curve.T @ part) for part in (hinges, y))
    units = unit_codes(clusters)
    by_unit = np.zeros((units.max() + 1, len(knots)))
    np.add.at(by_unit, units, bends * residuals[:, None])
    signs = bootstrap.rng.choice([-1.0, 1.0], size=(bootstrap.draws, len(by_unit)))
    moments = np.vstack([by_unit.sum(axis=0), signs @ by_unit])
    gains = _explained(bends.T @ bends, moments, pairs, len(x)).max(axis=1) / (len(y) * y.var())
    return BreakpointTest(float(gains[0]), gains[1:])


def _search(
    columns: np.ndarray, hinges: int, weights: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find each outcome's best pair and gain in R², given the columns 1, x, hinges and outcomes."""
    kept = weights > 0
    scaled = columns[kept] * np.sqrt(weights[kept, None])
    gram = scaled.T @ scaled
    beyond_line = gram[2:, 2:] - gram[2:, :2] @ np.linalg.pinv(gram[:2, :2]) @ gram[:2, 2:]
    explained = _explained(beyond_line, beyond_line[hinges:], pairs, len(columns))
    squares = gram.diagonal()[2 + hinges :]
    totals = squares - gram[0, 2 + hinges :] ** 2 / gram[0, 0]
    varies = totals > SINGULAR * squares
    return explained.argmax(axis=1), explained.max(axis=1) / np.where(varies, totals, np.nan)


def _explained(gram: np.ndarray, moments: np.ndarray, pairs: np.ndarray, n: int) -> np.ndarray:
    """Solve each pair of hinges' two normal equations for the sum of squares that it explains."""
    i, j = pairs.T
    determinant = gram[i, i] * gram[j, j] - gram[i, j] ** 2
    solvable = determinant > SINGULAR * (gram[i, i] + gram[j, j] + SINGULAR * n) ** 2
    first, second = moments[..., i], moments[..., j]
    squares = gram[j, j] * first**2 - 2 * gram[i, j] * first * second + gram[i, i] * second**2
    return np.asarray(squares / np.where(solvable, determinant, np.inf))


def _candidates(x: np.ndarray, min_share: float) -> tuple[np.ndarray, np.ndarray]:
    """List the candidate breakpoints, and the index pairs that leave each segment enough rows."""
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
