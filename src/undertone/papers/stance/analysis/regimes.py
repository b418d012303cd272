"""The regimes: the low, middle and high ranges of SICI, which all models and methods share."""

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.fits import MIN_ITEMS
from undertone.papers.stance.analysis.outcomes import is_constant
from undertone.stats.importance import cluster_folds
from undertone.stats.segmented import fit_segmented
from undertone.status import Status

REGIMES = ("low", "middle", "high")


def assign_regimes(
    outcomes: pd.DataFrame, min_share: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Put each fold of posts into regimes, by boundaries that were fitted to the other folds.

    The boundaries are fitted to an item's mean correctness over the predictors, in both corpora at
    once.

    Args:
        outcomes: The predictors' zero-shot outcomes.
        min_share: The least share of the items in a regime.
        rng: Draws the folds.

    Returns:
        A row for each item, with its fold's boundaries and its regime. Where the regime is null,
        the status says why.
    """
    items = outcomes.drop_duplicates("item_id")[["item_id", "post_id", "sici"]]
    items = items.assign(fold=cluster_folds(items.post_id, rng))
    rated = outcomes[["item_id", "model", "predicted", "sici", "correct"]].dropna(subset="sici")
    rated = rated.merge(items[["item_id", "fold"]], on="item_id")
    folds = [_place(held, rated[rated.fold != n], min_share) for n, held in items.groupby("fold")]
    table = pd.concat(folds).reindex(columns=[*items, "b1", "b2", "regime", "status"])
    return table.assign(status=table.status.mask(table.sici.isna(), Status.NO_INDEX)).sort_index()


def _place(held: pd.DataFrame, others: pd.DataFrame, min_share: float) -> pd.DataFrame:
    if others.item_id.nunique() < MIN_ITEMS:
        return held.assign(status=Status.TOO_FEW)
    varying = [rows for _, rows in others.groupby("model") if not is_constant(rows)]
    if not varying:
        return held.assign(status=Status.CONSTANT)
    x, y = (
        pd.concat(varying)
        .groupby("item_id", sort=False)[["sici", "correct"]]
        .mean()
        .to_numpy(float)
        .T
    )
    fit = fit_segmented(x, y, min_share)
    if isinstance(fit, Status):
        return held.assign(status=fit)
    regime = pd.cut(held.sici, [-np.inf, fit.b1, fit.b2, np.inf], labels=REGIMES).astype("str")
    return held.assign(b1=fit.b1, b2=fit.b2, regime=regime, status=Status.OK)


def with_regimes(outcomes: pd.DataFrame, regimes: pd.DataFrame) -> pd.DataFrame:
    """Return `outcomes` with a column for the regime that each item has in `regimes`."""
    return outcomes.merge(regimes[["item_id", "regime"]], on="item_id", validate="many_to_one")
