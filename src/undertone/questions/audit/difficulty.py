"""Whether harder items have more errors, beyond what goes with both, and the rater's control."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline
from scipy.special import fdtrc
from sklearn.tree import DecisionTreeRegressor

from undertone.annotation.controls import control_auc
from undertone.inputs.items.stance import DIMENSIONS, MEASURES
from undertone.questions.audit.systems import System
from undertone.schema import ESTIMATE, INTEGER, TEXT, Table
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.stats.clustered import Spread
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.partial import partial_slope

FEWEST_ERRORS = 10  # and as many right answers
LARGE_GROUP = 10  # items of a target, an author or a thread, from which it is never pooled
ALIKE_ABOVE = 0.1  # the p-value from which smaller groups' scores count as alike
MOST_WIDENING = 6  # of the interval by comparing within groups, for that to be the first choice
ONE_SIDED = 1.645 / 1.96  # of the reach of a 95% interval
ITEMS_FOR_A_KNOT = 100
MOST_KNOTS = 8
ITEMS_FOR_A_CURVE = 60  # of a gold label or a target, for a curve or a slope of its own
MOST_TARGETS = 10  # that have those
DRAWS = 2000
DIFFICULTY = Table(
    "How much likelier an error is for an item that is one standard deviation harder, by SICI and "
    "by each of its dimensions, among items alike in gold label, target and length, and in author, "
    "thread and confidence where those are given.",
    key=("system", "measure"),
    columns={"system": TEXT, "measure": TEXT, "n": INTEGER, **ESTIMATE},
)


class Slope(NamedTuple):
    """How much likelier an error is for one standard deviation of a measure of difficulty.

    `n` items have that measure. The value is NaN if it cannot be estimated.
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
    """
    return {name: _slope(system, name) for name in MEASURES if name in system.items}


def slopes_of_parts(system: System) -> dict[str, Estimate]:
    """Find the slope on SICI for each gold label, large target and half by SICI.

    Each is named by a phrase for its items. All are for a standard deviation of the whole, and
    their intervals hold together.
    """
    sici = system.rows.sici
    parts = _parts(system.rows) | {
        "the easier half of the items": (sici <= sici.median()).to_numpy(),
        "the harder half of the items": (sici >= sici.median()).to_numpy(),
    }
    found = {name: _slope(system, "sici", own) for name, own in parts.items()}
    return {name: each.spread.around(each.value, len(found)) for name, each in found.items()}


def difficulty(systems: Sequence[System], found: Sequence[dict[str, Slope]]) -> pd.DataFrame:
    """Tabulate the slopes that were found for each system."""
    rows = [
        (system.name, measure, slope.n, *slope.spread.around(slope.value))
        for system, own in zip(systems, found, strict=True)
        for measure, slope in own.items()
    ]
    return pd.DataFrame(rows, columns=list(DIFFICULTY.columns))


def _slope(system: System, measure: str, among: np.ndarray | bool = True) -> Slope:
    rated = (every := system.rows)[measure].notna().to_numpy() & among
    rows, wrong = every[rated], 1.0 - system.right[rated]
    if min(wrong.sum(), (1 - wrong).sum()) < FEWEST_ERRORS or rows[measure].nunique() < 2:
        return Slope(len(rows), math.nan, math.nan, Spread(math.nan, math.nan))
    harder = (rows[measure] / every[measure].std()).to_numpy()
    curves = np.column_stack([*_length_curves(rows, harder), *_own_curves(rows)])
    labels, groupings = _levels(rows)
    differ = [_differ(harder - _means(harder, labels), groups) for groups in groupings]

    def fit(fewest: int) -> Slope:
        """Pool the groups of under `fewest` items. Where scores are alike, pool all small ones."""
        levels = [
            _pooled(groups, fewest if differs else LARGE_GROUP)
            for groups, differs in zip(groupings, differ, strict=True)
        ]
        clusters = list(system.dependence.among(rated).groupings)
        if differ[0] and fewest == LARGE_GROUP:  # the items of a pooled target resemble each other
            clusters.append(np.where(levels[0], len(rows) + np.arange(len(rows)), groupings[0]))
        levels = [labels, *(each - each.min() for each in levels)]
        found = partial_slope(wrong, harder, curves, levels, Dependence(clusters))
        return Slope(len(rows), float(wrong.mean()), *found)

    return _safest(fit) if any(differ) else fit(LARGE_GROUP)


def _safest(fit: Callable[[int], Slope]) -> Slope:
    """Choose how far to pool small groups whose scores differ.

    The slope within groups cannot be confounded by them, but it loses an item of each. Hausman's
    test alone misses weak confounding, so the pooled slope also needs that one to be above 0 at a
    one-sided 5%. Where nearly all items are alone in their groups, little is left within them: lone
    items are then pooled, unless the test refuses it.
    """
    pooled, within = fit(LARGE_GROUP), fit(1)
    if not _reach(within) < MOST_WIDENING * _reach(pooled):
        pooled = fit(2)
    elif within.value < ONE_SIDED * _reach(within):
        return within
    bound = _reach(within) ** 2 - _reach(pooled) ** 2
    return within if (pooled.value - within.value) ** 2 > bound else pooled


def _reach(slope: Slope) -> float:
    return slope.spread.around(0).ci_high


def _levels(rows: pd.DataFrame) -> tuple[np.ndarray, list[np.ndarray]]:
    """Number the gold labels, as written, in each large target, and the other kinds of group."""
    size = rows.groupby("target", observed=True).target.transform("size")
    large = rows.target.cat.codes.where(size >= 3 * LARGE_GROUP, -1)
    labels = rows.groupby([rows.spelling, large]).ngroup().to_numpy()
    groups = rows.target.cat.codes.mask(large >= 0, -1), rows.author, rows.thread
    return labels, [pd.factorize(each)[0] for each in groups]


def _pooled(groups: np.ndarray, fewest: int) -> np.ndarray:
    """Number the groups from 1, and give 0 to all those of under `fewest` items."""
    is_kept = np.bincount(groups) >= fewest
    return np.asarray((is_kept * is_kept.cumsum())[groups])


def _differ(scores: np.ndarray, groups: np.ndarray) -> bool:
    """Tell by an analysis of variance whether the small groups' scores may differ.

    Groups whose scores are alike cannot make up a slope, however their errors differ.
    """
    sizes = np.bincount(groups)[groups]
    if not (small := (sizes > 1) & (sizes < LARGE_GROUP)).any():
        return False
    groups = pd.factorize(np.where(small, groups, -1))[0]
    means, between = _means(scores, groups), groups.max()
    within = len(scores) - between - 1
    if not (noise := (scores - means).var() * between):
        return True
    return bool(fdtrc(between, within, means.var() * within / noise) < ALIKE_ABOVE)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.asarray((np.bincount(groups, values) / np.bincount(groups))[groups])


def _length_curves(rows: pd.DataFrame, harder: np.ndarray) -> Iterator[np.ndarray]:
    """Make splines in words and in characters, and the steps that the scores take along them.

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


def _own_curves(rows: pd.DataFrame) -> Iterator[np.ndarray]:
    """Make curves over length for each gold label and large target, and over confidence."""
    lengths = np.log1p(rows[["words", "characters"]].to_numpy(float))
    for own in _parts(rows).values():
        yield _only(own, lengths[own], _spline(lengths[own, 1], 2))
    for label in rows.gold.unique():
        own = ((rows.gold == label) & rows.confidence.notna()).to_numpy()
        if (confidence := rows.confidence[own]).nunique() > 1:
            yield _only(own, confidence.to_numpy())
            if own.sum() >= ITEMS_FOR_A_CURVE:
                yield _only(own, _spline(confidence.rank().to_numpy(), 3))


def _parts(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Flag the items of each gold label and of the largest targets, if many but not all."""
    return {
        f"the items {phrase} '{name}'": (rows[column] == name).to_numpy()
        for column, phrase in [("gold", "of the gold label"), ("target", "about")]
        for name, size in rows[column].value_counts().head(MOST_TARGETS).items()
        if ITEMS_FOR_A_CURVE <= size < len(rows)
    }


def _only(own: np.ndarray, *curves: np.ndarray) -> np.ndarray:
    """Make columns of a constant and the curves on the flagged rows, and of zero on the others."""
    values = np.column_stack([np.ones(own.sum()), *curves])
    columns = np.zeros((len(own), values.shape[1]))
    columns[own] = values
    return columns


def _spline(values: np.ndarray, knots: int) -> np.ndarray:
    """Make a quadratic spline's basis, with so many knots at the values' quantiles."""
    at = np.unique(np.quantile(values, np.linspace(0, 1, knots)))
    if len(at) < 2:
        return np.empty((len(values), 0))
    return np.asarray(BSpline.design_matrix(values, np.pad(at, 2, "edge"), 2).toarray())


def check_rater(items: pd.DataFrame, ratings: pd.DataFrame | None, seed: int) -> Estimate:
    """Measure SICI's AUC between the third of the items that people found hardest and the easiest.

    Items are compared within their gold label and their third of the lengths, so that a rater earns
    little by detecting those. With too few ratings the AUC is unknown.
    """
    if ratings is None or "sici" not in items:
        return UNKNOWN
    scores = ratings.set_index("item_id")[list(DIMENSIONS)]
    # People may have rated different dimensions of different items.
    hardness = (scores - scores.mean()).mean(axis="columns")
    rows = items.assign(hard=items.item_id.map(hardness)).dropna(subset=["hard", "sici"])
    rows = rows.assign(hard=rows.hard.rank(pct=True), long=rows.text.str.len().rank(pct=True))
    rows = rows[(rows.hard - 0.5).abs() > 1 / 6]
    strata = rows.groupby([rows.gold, (3 * rows.long).clip(upper=2.5) // 1]).ngroup()
    bootstrap = Bootstrap(random_stream(seed, "stance_audit"), DRAWS)
    return control_auc(rows.sici, rows.hard > 0.5, bootstrap, rows.text, strata)
