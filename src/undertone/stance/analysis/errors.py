"""Breaks a model's errors down by kind, in each regime."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.stance.analysis.outcomes import is_constant, outcome_flags
from undertone.stance.analysis.regimes import REGIMES
from undertone.stance.analysis.tables import ERRORS
from undertone.stance.items import LABELS
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.shares import Resamples, interval
from undertone.status import Status

BOTH = "both"
EXCESS = "excess_against"


def errors_by_regime(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Compute each outcome's and each predicted label's share of each regime.

    Args:
        outcomes: The zero-shot outcomes, with their regimes.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        The table `ERRORS`, for each model on each corpus and on both.
    """
    table = []
    for model, rows in outcomes.groupby("model", sort=False):
        resamples = Resamples(rows.post_id, bootstrap)
        for corpus, within in corpus_masks(rows).items():
            for regime in REGIMES:
                among = within & (rows.regime == regime)
                chance = _by_chance(rows.gold[among], rows.predicted[within])
                for measure, shares in _measures(rows, among, resamples):
                    cell = model, corpus, regime, measure, among.sum()
                    table.append(
                        (*cell, *interval(shares), chance[measure], status_of(rows, shares))
                    )
    return pd.DataFrame(table, columns=list(ERRORS.columns))


def corpus_masks(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return a mask of `rows` for each corpus, after one of all of them under the name `both`."""
    each = {corpus: rows.corpus == corpus for corpus in rows.corpus.unique()}
    return {BOTH: rows.corpus.notna(), **each}


def status_of(rows: pd.DataFrame, statistic: np.ndarray) -> Status:
    """Return whether a `statistic` of one model's `rows` can be read, or else why not."""
    if is_constant(rows):
        return Status.CONSTANT
    return Status.TOO_FEW if np.isnan(statistic[0]) else Status.OK


def _flags(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return outcome_flags(rows) | {f"predicted_{x}": rows.predicted == x for x in LABELS}


def _excess(rows: pd.DataFrame) -> pd.Series:
    return (rows.predicted == "against").astype(int) - (rows.gold == "against")


def _measures(
    rows: pd.DataFrame, among: pd.Series, resamples: Resamples
) -> Iterator[tuple[str, np.ndarray]]:
    for measure, flags in _flags(rows).items():
        yield measure, resamples.share(flags, among)
    yield EXCESS, resamples.mean(_excess(rows), among)


def _by_chance(gold: pd.Series, predicted: pd.Series) -> dict[str, float]:
    """Compute each measure as if the model's answers were shuffled among the corpus's items."""
    gold_shares, answer_shares = (
        labels.rename(name).value_counts(normalize=True, dropna=False).reset_index()
        for name, labels in {"gold": gold, "predicted": predicted}.items()
    )
    pairs = gold_shares.merge(answer_shares, "cross")
    pairs["correct"] = pairs.gold == pairs.predicted
    weights = pairs.proportion_x * pairs.proportion_y
    measures = _flags(pairs) | {EXCESS: _excess(pairs)}
    return {name: (values * weights).sum(min_count=1) for name, values in measures.items()}
