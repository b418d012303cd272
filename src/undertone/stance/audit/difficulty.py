"""Whether harder items have more errors, beyond what else goes with both."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline
from scipy.special import fdtrc
from sklearn.tree import DecisionTreeRegressor

from undertone.stance.audit.systems import System
from undertone.stance.audit.tables import DIFFICULTY
from undertone.stance.index import MEASURES
from undertone.stats.clustered import Spread
from undertone.stats.partial import partial_slope

FEWEST_ERRORS = 10  # and as many right answers
LARGE_GROUP = 10  # items of a target, an author or a thread, from which it is never pooled
ALIKE_ABOVE = 0.1  # the p-value from which smaller groups' scores count as alike
ITEMS_FOR_A_KNOT = 100
MOST_KNOTS = 8
ITEMS_FOR_A_CURVE = 60  # of a gold label, for its errors to follow confidence in more than a line


class Slope(NamedTuple):
    """How much likelier an error is for one standard deviation of a measure of difficulty.

    Attributes:
        n: How many items have that measure.
        error_rate: The share of them that are wrong.
        value: The slope, or NaN if it cannot be estimated.
        spread: Its spread.
    """

    n: int
    error_rate: float
    value: float
    spread: Spread


def slopes(system: System) -> dict[str, Slope]:
    """Regress a system's errors on SICI, and on each of its dimensions in turn.

    Raters give a high SICI to long texts, to the gold label none and to obscure targets, and many
    classifiers miss those. SICI would then seem to predict errors where it only detects them. So
    items are compared with others of the same gold label, target, author, thread, length and
    confidence.

    Args:
        system: The classifier.

    Returns:
        The slope on each measure that its items have.
    """
    return {name: _slope(system, name) for name in MEASURES if name in system.rows}


def difficulty(systems: Sequence[System], found: Sequence[dict[str, Slope]]) -> pd.DataFrame:
    """Return the rows of `DIFFICULTY` for the slopes that were `found` for each of `systems`."""
    rows = [
        (system.name, measure, slope.n, *slope.spread.around(slope.value))
        for system, own in zip(systems, found, strict=True)
        for measure, slope in own.items()
    ]
    return pd.DataFrame(rows, columns=list(DIFFICULTY.columns))


def _slope(system: System, measure: str) -> Slope:
    rated = system.rows[measure].notna().to_numpy()
    rows, wrong = system.rows[rated], 1.0 - system.right[rated]
    if min(wrong.sum(), (1 - wrong).sum()) < FEWEST_ERRORS or rows[measure].nunique() < 2:
        return Slope(len(rows), math.nan, math.nan, Spread(math.nan, math.nan))
    harder = (rows[measure] / rows[measure].std()).to_numpy()
    curves = np.column_stack([*_length_curves(rows, harder), *_confidence_curves(rows)])
    found = partial_slope(
        wrong, harder, curves, _levels(rows, harder), system.dependence.among(rated)
    )
    return Slope(len(rows), float(wrong.mean()), *found)


def _levels(rows: pd.DataFrame, harder: np.ndarray) -> list[np.ndarray]:
    """Give a level to each gold label, as written, in each large target, and to each group."""
    size = rows.groupby("target", observed=True).target.transform("size")
    large = rows.target.cat.codes.where(size >= 3 * LARGE_GROUP, -1)
    labels = rows.groupby([rows.spelling, large]).ngroup().to_numpy()
    left = harder - _means(harder, labels)
    groups = rows.target.cat.codes.mask(large >= 0, -1), rows.author, rows.thread
    return [labels, *(_own_or_pooled(pd.factorize(each)[0], left) for each in groups)]


def _own_or_pooled(groups: np.ndarray, harder: np.ndarray) -> np.ndarray:
    """Pool the small groups, which saves their information, unless their scores differ.

    Groups whose scores are alike cannot make up a slope, however their errors differ. An item that
    is alone in its group is always pooled: nothing tells the one from the other.
    """
    sizes = np.bincount(groups)[groups]
    small = (sizes > 1) & (sizes < LARGE_GROUP)
    fewest = LARGE_GROUP
    if small.any() and _differ(harder, pd.factorize(np.where(small, groups, -1))[0]):
        fewest = 2
    return np.asarray(pd.factorize(np.where(sizes >= fewest, groups, -1))[0])


def _differ(values: np.ndarray, groups: np.ndarray) -> bool:
    """Tell by an analysis of variance whether the groups' means may differ."""
    means, between = _means(values, groups), groups.max()
    within = len(values) - between - 1
    if not (noise := (values - means).var() * between):
        return True
    return bool(fdtrc(between, within, means.var() * within / noise) < ALIKE_ABOVE)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.asarray((np.bincount(groups, values) / np.bincount(groups))[groups])


def _length_curves(rows: pd.DataFrame, harder: np.ndarray) -> Iterator[np.ndarray]:
    """Yield splines in words and in characters, and the steps that the scores take along them.

    No spline follows a jump, as at the length where a rater and a classifier both cut a text.
    """
    lengths = rows[["words", "characters"]].to_numpy(float)
    knots = min(MOST_KNOTS, 2 + len(rows) // ITEMS_FOR_A_KNOT)
    yield lengths
    for length in np.log1p(lengths).T:
        yield _spline(length, knots)
    tree = DecisionTreeRegressor(max_leaf_nodes=knots, min_samples_leaf=3, random_state=0)
    leaves = tree.fit(lengths, harder).apply(lengths)
    yield leaves[:, None] == np.unique(leaves)


def _confidence_curves(rows: pd.DataFrame) -> Iterator[np.ndarray]:
    """Yield a curve over the confidence for each gold label, which is zero on the other rows."""
    for label in rows.gold.unique():
        own = ((rows.gold == label) & rows.confidence.notna()).to_numpy()
        if (confidence := rows.confidence[own]).nunique() > 1:
            curve = np.column_stack([np.ones(own.sum()), confidence])
            if own.sum() >= ITEMS_FOR_A_CURVE:
                curve = np.hstack([curve, _spline(confidence.rank().to_numpy(), 3)])
            columns = np.zeros((len(rows), curve.shape[1]))
            columns[own] = curve
            yield columns


def _spline(values: np.ndarray, knots: int) -> np.ndarray:
    """Make a quadratic spline's basis, with so many knots at the values' quantiles."""
    at = np.unique(np.quantile(values, np.linspace(0, 1, knots)))
    if len(at) < 2:
        return np.empty((len(values), 0))
    return np.asarray(BSpline.design_matrix(values, np.pad(at, 2, "edge"), 2).toarray())
