"""Scores classifiers against the gold labels. Intervals allow for the items' clusters."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.inputs.items.reader import NO_TARGET
from undertone.questions.audit.systems import System
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.calibration import calibration_error, probability_bins
from undertone.stats.clustered import Spread
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate, least

RARE_BELOW = 10  # items of a gold label, unless they are a tenth of all
ALL = "all"
MOST_TARGETS = 20
FEWEST_FOR_F1 = 10  # items of a target
SHOWN_ERRORS = 10
ROUNDINGS = (0.1, 0.05, 0.01)
CONFUSION = Table(
    "How many items of each gold label each system gave each label.",
    key=("system", "gold", "predicted"),
    columns={"system": TEXT, "gold": TEXT, "predicted": TEXT, "n": INTEGER},
)
SCORES = Table(
    "Each system's scores: on all items, for each gold label, and for each of the most frequent "
    "targets. `over_majority` is its accuracy less that of always giving the majority class. "
    "Macro-F1 leaves out a gold label that has under ten items and under a tenth of them.",
    key=("system", "by", "group", "metric"),
    columns={**dict.fromkeys(["system", "by", "group", "metric"], TEXT), "n": INTEGER, **ESTIMATE},
)
ERRORS = Table(
    "Each system's most confident errors. For a system without confidences, they are the errors "
    "on the easiest items if their difficulty was rated, or else the first in the alphabet.",
    key=("system", "item_id"),
    columns={
        **dict.fromkeys(["system", "item_id"], TEXT),
        "target": Nullable(TEXT),
        **dict.fromkeys(["text", "gold", "predicted"], TEXT),
        **dict.fromkeys(["confidence", "sici"], Nullable(NUMBER)),
    },
)
CALIBRATION = Table(
    "Each system's accuracy in ten bins of its own confidence. If it is calibrated, the two agree.",
    key=("system", "bin"),
    columns={
        "system": TEXT,
        "bin": INTEGER,
        "n": INTEGER,
        "confidence": NUMBER,
        "accuracy": NUMBER,
    },
)
PAIRS = Table(
    "The first system's macro-F1 less the second's, on the items that both have.",
    key=("first", "second"),
    columns={"first": TEXT, "second": TEXT, "n": INTEGER, **ESTIMATE},
)


class MacroF1(NamedTuple):
    """A macro-F1, or a difference of two, with its spread."""

    value: float
    spread: Spread


def rare_labels(gold: np.ndarray) -> np.ndarray:
    """Find the gold labels' codes that are so rare that an item or two would decide their F1."""
    counts = np.bincount(gold)
    return np.flatnonzero((counts > 0) & (counts < min(RARE_BELOW, len(gold) / 10, counts.max())))


def macro_f1(
    gold: np.ndarray, predicted: np.ndarray, dependence: Dependence, less: np.ndarray | None = None
) -> MacroF1:
    """Estimate the mean F1 of the gold labels that are not rare, by the delta method.

    The labels are integers from 0, and there must be a row. `less` is another system's predictions,
    whose macro-F1 is subtracted. The variance allows for one more changed item of each label, so
    that it is not zero where no item, or every item, is wrong.
    """
    counts, labels = np.bincount(gold), _common_labels(gold)
    value, influence = _mean_f1(gold, predicted, labels)
    if less is not None:
        other, other_influence = _mean_f1(gold, less, labels)
        value, influence = value - other, influence - other_influence
    spread = dependence.spread(influence, np.isin(gold, labels) / np.square(counts[gold]))
    one_more = np.square(1 / (1.5 * counts[labels] * len(labels))).sum()
    return MacroF1(value, spread._replace(variance=spread.variance + one_more))


def _common_labels(gold: np.ndarray) -> np.ndarray:
    return np.setdiff1d(np.flatnonzero(np.bincount(gold)), rare_labels(gold))


def _mean_f1(
    gold: np.ndarray, predicted: np.ndarray, labels: np.ndarray
) -> tuple[float, np.ndarray]:
    """Compute the labels' mean F1, and each row's part of its error."""
    size, hits = int(max(gold.max(), predicted.max())) + 1, 2.0 * (gold == predicted)
    totals = np.bincount(gold, minlength=size) + np.bincount(predicted, minlength=size)
    weights = np.isin(np.arange(size), labels) / totals.clip(min=1) / len(labels)
    scores = np.bincount(gold, hits, size) / totals.clip(min=1)
    shares = weights * scores
    return float(scores[labels].mean()), weights[gold] * hits - shares[gold] - shares[predicted]


class Pair(NamedTuple):
    """Two systems on the `n` items that both answer.

    `level` is the second's macro-F1, and `lead` is the first's less that.
    """

    first: str
    second: str
    n: int
    lead: MacroF1
    level: float


def confusion(systems: Sequence[System]) -> pd.DataFrame:
    """Count each system's labels for each gold label, with a zero for each cell that is empty."""
    counts = pd.concat(
        {
            each.name: each.rows.groupby(["gold", "predicted"], observed=False).size()
            for each in systems
        },
        names=["system"],
    )
    table = counts.rename("n").reset_index().astype({"gold": "str", "predicted": "str"})
    seen = table[table.n > 0]
    is_used = table.gold.isin(seen.gold) & table.predicted.isin([*seen.gold, *seen.predicted])
    return table[is_used].reset_index(drop=True)


def scores(systems: Sequence[System]) -> pd.DataFrame:
    """Score each system: on all items, for each gold label, and for the most frequent targets."""
    found = [
        (system.name, by, group, metric, n, *estimate)
        for system in systems
        for by, group, metric, n, estimate in _scores_of(system)
    ]
    return pd.DataFrame(found, columns=list(SCORES.columns))


def worst_errors(systems: Sequence[System], items: pd.DataFrame) -> pd.DataFrame:
    """Pick each system's most confident errors, with their items' ids and texts."""
    tables = []
    for system in systems:
        wrong = system.rows[~system.right].reindex(columns=["predicted", "confidence", "sici"])
        ranked = wrong.sort_values(["confidence", "sici"], ascending=[False, True], kind="stable")
        worst = ranked.head(SHOWN_ERRORS).astype({"predicted": "str"})
        named = items.loc[worst.index, ["item_id", "target", "text", "gold"]]
        tables.append(worst.join(named).assign(system=system.name))
    errors = pd.concat(tables, ignore_index=True)[list(ERRORS.columns)]
    # The report leaves out a column that is all null.
    return errors.assign(target=errors.target.mask(errors.target == NO_TARGET))


def calibration(systems: Sequence[System]) -> pd.DataFrame:
    """Compute the accuracy in bins of confidence, for the systems that give one."""
    tables = []
    for system in systems:
        sure = system.said[["confidence"]].assign(right=system.right).dropna()
        binned = sure.assign(bin=probability_bins(sure.confidence.to_numpy()))
        table = binned.groupby("bin", as_index=False).agg(
            n=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
        )
        tables.append(table.assign(system=system.name))
    return pd.concat(tables, ignore_index=True)[list(CALIBRATION.columns)]


def compare(systems: Sequence[System]) -> Iterator[Pair]:
    """Compare each two systems, on the items that both answer."""
    for first, second in combinations(systems, 2):
        theirs = np.full(len(second.items), -1)
        theirs[second.positions] = second.codes[1]
        both = (theirs := theirs[first.positions]) >= 0
        lead, level = MacroF1(np.nan, Spread(np.nan, np.nan)), np.nan
        if both.any():
            (gold, said), theirs = (each[both] for each in first.codes), theirs[both]
            lead = macro_f1(gold, said, first.dependence.among(both), theirs)
            level = _mean_f1(gold, theirs, _common_labels(gold))[0]
        yield Pair(first.name, second.name, int(both.sum()), lead, level)


def pairs(compared: Sequence[Pair]) -> pd.DataFrame:
    """Tabulate the comparisons."""
    found = [(*pair[:3], *pair.lead.spread.around(pair.lead.value)) for pair in compared]
    return pd.DataFrame(found, columns=list(PAIRS.columns))


def accuracy_among(system: System, rows: np.ndarray, tests: int = 1) -> Estimate:
    """Estimate a system's accuracy on the flagged rows, as one of so many `tests`."""
    return system.dependence.among(rows).mean(system.right[rows], tests=tests)


def _scores_of(system: System) -> Iterator[tuple[str, str, str, int, Estimate]]:
    rows, right, dependence = system.rows, system.right, system.dependence
    (gold, said), n = system.codes, len(rows)
    yield ALL, ALL, "accuracy", n, dependence.mean(right)
    yield ALL, ALL, "over_majority", n, _over_majority(gold, right, dependence)
    yield ALL, ALL, "macro_f1", n, _as_score(macro_f1(gold, said, dependence))
    if (sure := rows.confidence.notna().to_numpy()).any():
        confidence = rows.confidence.to_numpy()[sure]
        excess = _overconfidence(confidence, right[sure], dependence.among(sure))
        error = calibration_error(confidence, right[sure])
        yield ALL, ALL, "overconfidence", sure.sum(), excess
        yield ALL, ALL, "calibration_error", sure.sum(), UNKNOWN._replace(value=error)
    for code in np.unique(gold):
        label, is_gold, is_said = system.labels[code], gold == code, said == code
        yield "label", label, "recall", is_gold.sum(), accuracy_among(system, is_gold)
        yield "label", label, "precision", is_said.sum(), accuracy_among(system, is_said)
        overlap = accuracy_among(system, is_gold | is_said)  # Jaccard's index, which fixes F1
        yield "label", label, "f1", is_gold.sum(), Estimate(*(2 * j / (1 + j) for j in overlap))
    sizes = rows.groupby("target", observed=True).size().drop(NO_TARGET, errors="ignore")
    for target, size in (
        sizes.sort_values(ascending=False, kind="stable").head(MOST_TARGETS).items()
    ):
        own, f1 = (rows.target == target).to_numpy(), UNKNOWN
        if size >= FEWEST_FOR_F1:
            f1 = _as_score(macro_f1(gold[own], said[own], dependence.among(own)))
        yield "target", target, "accuracy", size, accuracy_among(system, own)
        yield "target", target, "macro_f1", size, f1


def _over_majority(gold: np.ndarray, right: np.ndarray, dependence: Dependence) -> Estimate:
    """Compare with each label that may be the most frequent, as the top one here was lucky."""
    shares = {code: dependence.mean(gold == code) for code in np.unique(gold)}
    top = max(share.ci_low for share in shares.values())
    rivals = [1.0 * right - (gold == code) for code, s in shares.items() if not s.ci_high < top]
    lead = least(*(dependence.mean(each, (-1, 1)) for each in rivals))
    widened = least(*(dependence.mean(each, (-1, 1), len(rivals)) for each in rivals))
    return lead._replace(ci_high=widened.ci_high)


def _overconfidence(confidence: np.ndarray, right: np.ndarray, dependence: Dependence) -> Estimate:
    """Allow for rounding too, which does not average out among the items of one rounded value."""
    mean = confidence.mean()
    value, low, high = dependence.mean(confidence - right, (mean - 1, mean))
    step = next((s for s in ROUNDINGS if np.allclose(confidence / s, (confidence / s).round())), 0)
    values, counts = np.unique(confidence, return_counts=True)
    slack = step / 2 * counts / len(confidence)
    return Estimate(value, low - slack.max(), high + slack[values < 1].max(initial=0))


def _as_score(f1: MacroF1) -> Estimate:
    return Estimate(*map(float, np.clip(f1.spread.around(f1.value), 0, 1)))
