"""Which gold labels are probably wrong, by what the systems say of their items."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from undertone.questions.audit.systems import System
from undertone.schema import NUMBER, TEXT, Table
from undertone.stats.label_noise import pooled_probabilities

SUSPECT_ABOVE, MOST_DOUBTED = 0.5, 0.9
UNSTATED = 0.8  # the confidence of a label that has none. Its system's weight makes up for it
SUSPECT_LABELS = Table(
    "The gold labels that the systems doubt, with the likeliest error first. `score` is their "
    "pooled probability that the item has another label, and `suggested` is the likeliest such. "
    "Only a person can tell whether the label is wrong, or the systems are.",
    key=("item_id",),
    columns={"item_id": TEXT, "label": TEXT, "suggested": TEXT, "score": NUMBER, "text": TEXT},
)
SHOWN_SUSPECTS = 20
FIRST_SUSPECTS = replace(
    SUSPECT_LABELS,
    description=f"{SUSPECT_LABELS.description} These are the first {SHOWN_SUSPECTS} rows of "
    "audit_suspect_labels.parquet.",
)


def suspect_labels(systems: Sequence[System], items: pd.DataFrame) -> pd.DataFrame:
    """Make the table `SUSPECT_LABELS`, indexed by the items' positions.

    The systems' log-probabilities are pooled, with a weight for each system and a bias for each
    label, which are fitted to the gold labels.
    """
    gold, names = pd.factorize(items.gold, sort=True)
    rows = np.unique(np.hstack([system.positions for system in systems]))
    beliefs = [partial(_probabilities, system, rows, names) for system in systems]
    pooled, own = (
        pooled_probabilities(beliefs, gold[rows], len(names)),
        (range(len(rows)), gold[rows]),
    )
    score, pooled[own] = 1 - pooled[own], 0
    table = items.iloc[rows].assign(
        label=names[gold[rows]], suggested=names[pooled.argmax(axis=1)], score=score
    )
    table = table.loc[table.score > SUSPECT_ABOVE, list(SUSPECT_LABELS.columns)]
    return table.sort_values("score", ascending=False, kind="stable")


def most_doubted(systems: Sequence[System], suspects: pd.DataFrame) -> pd.DataFrame:
    """Keep the suspects against which the systems say far more than one system's label does.

    Any error of a system that is right 95% of the time has a score near 0.95, though its gold label
    is right. So the doubt that is left must also be under half of the best system's error rate.
    One system without confidences puts none in doubt.
    """
    if len(systems) == 1 and systems[0].said.confidence.nunique() < 2:
        return suspects.head(0)
    best = max(system.right.mean() for system in systems)
    return suspects[suspects.score >= max(MOST_DOUBTED, (1 + best) / 2)]


def if_relabelled(system: System, doubted: pd.DataFrame) -> tuple[int, float]:
    """Count a system's `doubted` gold labels, and give its accuracy with the suggested ones."""
    own = doubted[doubted.index.isin(system.positions)]
    said = system.said.predicted[own.index].astype("str")
    gained = (said == own.suggested).sum() - (said == own.label).sum()
    return len(own), float(system.right.mean() + gained / len(system.right))


def _probabilities(system: System, rows: np.ndarray, names: pd.Index, at: np.ndarray) -> np.ndarray:
    """Take a system's probabilities, or else share out what its label's confidence leaves."""
    said = system.said.reindex(rows[at])
    codes = said.predicted.cat.set_categories(names).cat.codes.to_numpy()
    sure = said.confidence.fillna(UNSTATED).to_numpy()[:, None]
    rest = (1 - sure) / max(1, len(names) - 1)
    spread = np.where(codes[:, None] == np.arange(len(names)), sure, rest)
    stated = system.probabilities.reindex(index=said.index, columns=names).to_numpy(float)
    has_none = np.isnan(stated).all(axis=1, keepdims=True)
    return np.asarray(np.where(has_none, spread, np.nan_to_num(stated)))
