"""Scores classifiers against the gold labels. Intervals allow for the items' clusters."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.questions.audit.macro_f1 import MacroF1, macro_f1
from undertone.questions.audit.systems import LABELS, System
from undertone.questions.audit.tables import ALL, CALIBRATION, ERRORS, PAIRS, SCORES
from undertone.stats.calibration import calibration_error, probability_bins
from undertone.stats.clustered import Spread
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate, least

MOST_TARGETS = 20
FEWEST_FOR_F1 = 10  # items of a target
SHOWN_ERRORS = 10
ROUNDINGS = (0.1, 0.05, 0.01)


class Pair(NamedTuple):
    """Two systems on the items that both answer.

    Attributes:
        first: One system's name.
        second: The other's.
        n: How many items they share.
        lead: The first's macro-F1 less the second's.
        level: The second's macro-F1.
    """

    first: str
    second: str
    n: int
    lead: MacroF1
    level: float


def confusion(systems: Sequence[System]) -> pd.DataFrame:
    """Return the rows of `CONFUSION` for `systems`, with a zero for each cell that is empty."""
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
    """Return the rows of `SCORES` for `systems`."""
    found = [
        (system.name, by, group, metric, n, *estimate)
        for system in systems
        for by, group, metric, n, estimate in _scores_of(system)
    ]
    return pd.DataFrame(found, columns=list(SCORES.columns))


def worst_errors(systems: Sequence[System], items: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `ERRORS` for `systems`, with the ids and texts of `items`."""
    tables = []
    for system in systems:
        wrong = system.rows[~system.right].reindex(columns=["predicted", "confidence", "sici"])
        ranked = wrong.sort_values(["confidence", "sici"], ascending=[False, True], kind="stable")
        worst = ranked.head(SHOWN_ERRORS).astype({"predicted": "str"})
        named = items.loc[worst.index, ["item_id", "target", "text", "gold"]]
        tables.append(worst.join(named).assign(system=system.name))
    return pd.concat(tables, ignore_index=True)[list(ERRORS.columns)]


def calibration(systems: Sequence[System]) -> pd.DataFrame:
    """Return the rows of `CALIBRATION` for those of `systems` that give a confidence."""
    sure = pd.concat(
        each.rows[["confidence"]].assign(system=each.name, right=each.right).dropna()
        for each in systems
    )
    binned = sure.assign(bin=probability_bins(sure.confidence.to_numpy()))
    table = binned.groupby(["system", "bin"], as_index=False).agg(
        n=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
    )
    return table[list(CALIBRATION.columns)]


def compare(systems: Sequence[System]) -> Iterator[Pair]:
    """Yield each two of `systems`, compared on the items that both answer."""
    parts = [
        (each.name, each.rows.index.to_numpy(), *label_codes(each.rows), each.dependence)
        for each in systems
    ]
    for one, other in combinations(parts, 2):
        first, positions, gold, said, dependence = one
        second, other_positions, _, other_said, _ = other
        _, here, there = np.intersect1d(positions, other_positions, True, return_indices=True)
        lead, level = MacroF1(np.nan, Spread(np.nan, np.nan)), np.nan
        if len(here):
            lead = macro_f1(gold[here], said[here], dependence.among(here), other_said[there])
            level = macro_f1(gold[here], other_said[there], Dependence()).value
        yield Pair(first, second, len(here), lead, level)


def pairs(compared: Sequence[Pair]) -> pd.DataFrame:
    """Return the rows of `PAIRS` for the `compared` systems."""
    found = [(*pair[:3], *pair.lead.spread.around(pair.lead.value)) for pair in compared]
    return pd.DataFrame(found, columns=list(PAIRS.columns))


def label_codes(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the gold and the predicted labels of `rows`, as positions in `LABELS`."""
    return rows.gold.cat.codes.to_numpy(), rows.predicted.cat.codes.to_numpy()


def accuracy_among(system: System, rows: np.ndarray, tests: int = 1) -> Estimate:
    """Return the accuracy of `system` on the flagged `rows`, as one of so many `tests`."""
    return system.dependence.among(rows).mean(system.right[rows], tests=tests)


def _scores_of(system: System) -> Iterator[tuple[str, str, str, int, Estimate]]:
    rows, right, dependence = system.rows, system.right, system.dependence
    (gold, said), n = label_codes(rows), len(rows)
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
        label, is_gold, is_said = LABELS[code], gold == code, said == code
        yield "label", label, "recall", is_gold.sum(), accuracy_among(system, is_gold)
        yield "label", label, "precision", is_said.sum(), accuracy_among(system, is_said)
        overlap = accuracy_among(system, is_gold | is_said)  # Jaccard's index, which fixes F1
        yield "label", label, "f1", is_gold.sum(), Estimate(*(2 * j / (1 + j) for j in overlap))
    sizes = rows.groupby("target", observed=True).size()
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
