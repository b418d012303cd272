"""Scores classifiers against the gold labels. Intervals resample the posts.

Every function takes `rows`: one for each item and system, with `system`, `item_id`, `post_id`,
`target`, `text`, `gold`, `predicted` and `confidence`, and SICI and its dimensions if they are
known.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from undertone.stance.audit.tables import ALL, CALIBRATION, ERRORS, NO_LABEL, PAIRS, SCORES
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.calibration import calibration_error, probability_bins
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.shares import Resamples, interval
from undertone.stats.weighted import weighted_macro_f1

MOST_TARGETS = 20
SHOWN_ERRORS = 10


def confusion(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `CONFUSION` for `rows`, with a zero for each cell that is empty."""
    labels = sorted({*rows.gold, *rows.predicted}, key=lambda label: (label == NO_LABEL, label))
    cells = [rows.system.unique(), sorted(rows.gold.unique()), labels]
    index = pd.MultiIndex.from_product(cells, names=["system", "gold", "predicted"])
    return rows.value_counts(index.names).reindex(index, fill_value=0).rename("n").reset_index()


def scores(rows: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Return the rows of `SCORES` for `rows`, with intervals from `bootstrap`."""
    found = [
        (system, by, group, metric, n, *estimate)
        for system, own in rows.groupby("system", sort=False)
        for by, group, metric, n, estimate in _scores_of(own, bootstrap)
    ]
    return pd.DataFrame(found, columns=list(SCORES.columns))


def worst_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `ERRORS` for `rows`."""
    wrong = rows[rows.gold != rows.predicted].reindex(columns=list(ERRORS.columns))
    ranked = wrong.sort_values(["confidence", "sici"], ascending=[False, True], kind="stable")
    return ranked.groupby("system").head(SHOWN_ERRORS).sort_values("system", kind="stable")


def calibration(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `CALIBRATION` for those of `rows` that have a confidence."""
    sure = rows.dropna(subset="confidence")
    binned = sure.assign(
        bin=probability_bins(sure.confidence.to_numpy()), right=sure.gold == sure.predicted
    )
    table = binned.groupby(["system", "bin"], as_index=False).agg(
        n=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
    )
    return table[list(CALIBRATION.columns)]


def pairs(rows: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Return the rows of `PAIRS` for the systems in `rows`, with intervals from `bootstrap`."""
    found = []
    for (first, own), (second, other) in combinations(rows.groupby("system", sort=False), 2):
        both = own.merge(other[["item_id", "predicted"]], on="item_id", suffixes=("", "_other"))
        lead = _macro_f1(both, bootstrap, both.predicted_other) if len(both) else UNKNOWN
        found.append((first, second, len(both), *lead))
    return pd.DataFrame(found, columns=list(PAIRS.columns))


def _scores_of(
    rows: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[tuple[str, str, str, int, Estimate]]:
    posts, right = Resamples(rows.post_id, bootstrap), rows.gold == rows.predicted
    everything, n = np.ones(len(rows), bool), len(rows)
    majority = posts.mean(rows.gold == rows.gold.mode()[0], everything)
    yield ALL, ALL, "accuracy", n, interval(posts.share(right, everything))
    yield ALL, ALL, "over_majority", n, interval(posts.mean(right, everything) - majority)
    yield ALL, ALL, "macro_f1", n, _macro_f1(rows, bootstrap)
    if (sure := rows.confidence.notna()).any():
        excess = posts.mean(rows.confidence - right, sure)
        error = calibration_error(rows.confidence[sure].to_numpy(), right[sure].to_numpy())
        yield ALL, ALL, "overconfidence", sure.sum(), interval(excess)
        yield ALL, ALL, "calibration_error", sure.sum(), UNKNOWN._replace(value=error)
    for label in sorted(rows.gold.unique()):
        gold, said = rows.gold == label, rows.predicted == label
        yield "label", label, "recall", gold.sum(), interval(posts.share(right, gold))
        yield "label", label, "precision", said.sum(), interval(posts.share(right, said))
        yield "label", label, "f1", gold.sum(), _macro_f1(rows, bootstrap, labels=[label])
    for target in rows.target.value_counts().index[:MOST_TARGETS]:
        own = rows.target == target
        yield "target", target, "accuracy", own.sum(), interval(posts.share(right, own))
        yield "target", target, "macro_f1", own.sum(), _macro_f1(rows[own], bootstrap)


def _macro_f1(
    rows: pd.DataFrame,
    bootstrap: Bootstrap,
    less: pd.Series | None = None,
    labels: list[str] | None = None,
) -> Estimate:
    """Estimate the macro-F1 over `labels` or the gold ones, less that of other predictions."""
    over = labels or sorted(rows.gold.unique())
    gold, said = rows.gold.to_numpy(), rows.predicted.to_numpy()

    def of(weights: np.ndarray) -> list[np.ndarray]:
        other = 0 if less is None else weighted_macro_f1(gold, less.to_numpy(), over, weights)
        return [weighted_macro_f1(gold, said, over, weights) - other]

    return bootstrap.weighted(of, rows.post_id)[0]
