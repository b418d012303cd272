"""Breaks a model's errors down by kind, in each regime."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.outcomes import is_constant, outcome_flags
from undertone.papers.stance.analysis.regimes import REGIMES
from undertone.papers.stance.analysis.tables import ERRORS
from undertone.papers.stance.items import LABELS
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.shares import Resamples, interval
from undertone.status import Status

BOTH = "both"
EXCESS = "excess_against"
UNREAD = "unreadable"
ANSWERS = [*LABELS, UNREAD]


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
        resamples, flags, excess = Resamples(rows.post_id, bootstrap), _flags(rows), _excess(rows)
        constant = is_constant(rows)
        for corpus, within in corpus_masks(rows).items():
            for regime in REGIMES:
                among = (within & (rows.regime == regime)).to_numpy()
                chance = _by_chance(rows.gold[among], rows.predicted[within])
                measures = {name: resamples.share(flag, among) for name, flag in flags.items()}
                measures[EXCESS] = resamples.mean(excess, among)
                for measure, shares in measures.items():
                    cell = model, corpus, regime, measure, among.sum(), *interval(shares)
                    table.append((*cell, chance[measure], status_of(shares, constant=constant)))
    return pd.DataFrame(table, columns=list(ERRORS.columns))


def corpus_masks(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return a mask of `rows` for each corpus, after one of all of them under the name `both`."""
    each = {corpus: rows.corpus == corpus for corpus in rows.corpus.unique()}
    return {BOTH: rows.corpus.notna(), **each}


def status_of(statistic: np.ndarray, *, constant: bool) -> Status:
    """Return whether a model's `statistic` can be read. It cannot if its answer is `constant`."""
    if constant:
        return Status.CONSTANT
    return Status.TOO_FEW if np.isnan(statistic[0]) else Status.OK


def _flags(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return outcome_flags(rows) | {f"predicted_{x}": rows.predicted == x for x in LABELS}


def _excess(rows: pd.DataFrame) -> pd.Series:
    return (rows.predicted == "against").astype(int) - (rows.gold == "against")


def _by_chance(gold: pd.Series, predicted: pd.Series) -> pd.Series:
    """Compute each measure as if the model's answers were shuffled among the corpus's items."""
    gold_shares, answer_shares = (
        labels.fillna(UNREAD).value_counts(normalize=True).reindex(ANSWERS, fill_value=0)
        for labels in (gold, predicted)
    )
    weights = np.outer(gold_shares, answer_shares).ravel() if len(gold) else np.nan
    return _measures_of_each_pair().mul(weights, axis=0).sum(min_count=1)


@cache
def _measures_of_each_pair() -> pd.DataFrame:
    pairs = pd.DataFrame(product(ANSWERS, ANSWERS), columns=["gold", "predicted"])
    pairs = pairs.assign(correct=pairs.gold == pairs.predicted).mask(lambda p: p == UNREAD)
    return pd.DataFrame(_flags(pairs) | {EXCESS: _excess(pairs)}).astype(float)
