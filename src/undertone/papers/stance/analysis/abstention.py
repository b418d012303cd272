"""Measures how predictions of 'none' rise with SICI, and how much of that the gold labels cause."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.errors import corpus_masks, status_of
from undertone.papers.stance.analysis.outcomes import is_constant, without_own_systems
from undertone.papers.stance.analysis.tables import ABSTENTION
from undertone.papers.stance.items import LABELS
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.shares import Resamples, interval

POOLED = "all predictors"
GAP = "semeval_minus_vast"
RISE, WRONG = "none_rise", "none_wrong"


def abstention(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Measure the rise of 'none' from the low regime to the high, and its error rate there.

    Each is also computed without synthetic items and standardised for the gold labels, and the rise
    within each gold label.

    Args:
        outcomes: The zero-shot outcomes, with their regimes.
        bootstrap: The source of the resamples.

    Returns:
        The table `ABSTENTION`, for each model and for the predictors pooled. The pool leaves out
        the user's systems, and models that give only one label.
    """
    models = dict(list(outcomes.groupby("model", sort=False)))
    varying = [
        rows
        for _, rows in without_own_systems(outcomes).groupby("model", sort=False)
        if not is_constant(rows)
    ]
    models[POOLED] = (
        pd.concat(varying) if varying else outcomes[outcomes.model == next(iter(models))]
    )
    table = []
    for model, rows in models.items():
        constant = is_constant(rows)
        for *names, statistic in _statistics(rows, bootstrap):
            status = status_of(statistic, constant=constant)
            table.append((model, *names, *interval(statistic), status))
    return pd.DataFrame(table, columns=list(ABSTENTION.columns))


@dataclass(frozen=True)
class _View:
    """A subset of the rows, either unweighted or with each gold label at a fixed share."""

    rows: pd.DataFrame
    resamples: Resamples
    kept: pd.Series
    gold_shares: pd.Series | None = None

    def none_share(self, among: pd.Series) -> np.ndarray:
        if self.gold_shares is None:
            return self.resamples.share(self.rows.predicted == "none", among & self.kept)
        return np.asarray(sum(self._none_by_gold(among, self.gold_shares).values()))

    def wrong_share(self, among: pd.Series) -> np.ndarray:
        """Compute the share of the predictions of 'none' whose gold label is a stance."""
        if self.gold_shares is None:
            abstained = among & self.kept & (self.rows.predicted == "none")
            return self.resamples.share(self.rows.gold != "none", abstained)
        parts = self._none_by_gold(among, self.gold_shares)
        total = np.asarray(sum(parts.values()))
        return np.asarray(1 - parts["none"] / np.where(total, total, np.nan))

    def _none_by_gold(self, among: pd.Series, shares: pd.Series) -> dict[str, np.ndarray]:
        abstained = self.rows.predicted == "none"
        return {
            label: shares[label]
            * self.resamples.share(abstained, among & (self.rows.gold == label))
            for label in LABELS
        }


def _statistics(
    rows: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[tuple[str, str, str, np.ndarray]]:
    resamples, everything = Resamples(rows.post_id, bootstrap), rows.gold.notna()
    gold_shares = rows.gold.value_counts(normalize=True).reindex(LABELS, fill_value=0)
    mixed = {
        "all": _View(rows, resamples, everything),
        "without_synthetic": _View(rows, resamples, ~rows.synthetic),
        "standardised": _View(rows, resamples, everything, gold_shares),
    }
    single = {f"gold_{label}": _View(rows, resamples, rows.gold == label) for label in LABELS}
    low, high = rows.regime == "low", rows.regime == "high"
    for name, view in (mixed | single).items():
        for corpus, within in corpus_masks(rows).items():
            yield name, RISE, corpus, view.none_share(within & high) - view.none_share(within & low)
    for name, view in mixed.items():  # within one gold label, none is always wrong or never
        wrong = {c: view.wrong_share(high & (rows.corpus == c)) for c in ("semeval", "vast")}
        wrong[GAP] = wrong["semeval"] - wrong["vast"]
        yield from ((name, WRONG, corpus, shares) for corpus, shares in wrong.items())
