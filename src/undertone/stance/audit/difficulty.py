"""Whether harder items have more errors, beyond what the gold label and the confidence explain."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from undertone.stance.audit.tables import DIFFICULTY
from undertone.stance.index import DIMENSIONS
from undertone.stats.association import partial_slope
from undertone.stats.estimate import UNKNOWN

MEASURES = ("sici", *DIMENSIONS)
FEWEST_OF_A_TARGET = 20  # rarer targets are pooled, or each item would be compared with none
FEWEST_ERRORS = 10  # and as many right answers
ITEMS_FOR_A_CURVE = 60  # of a gold label, for its errors to follow confidence in more than a line


def difficulty(rows: pd.DataFrame) -> pd.DataFrame:
    """Regress each system's errors on SICI, and on each of its dimensions in turn.

    Items of the gold label none get a high SICI, and many classifiers miss them. Without the gold
    label among the covariates, SICI would seem to predict errors where it only detects that label.

    Args:
        rows: One for each item and system, as `scores` takes them.

    Returns:
        The rows of `DIFFICULTY`, for the measures that `rows` has.
    """
    found = []
    for system, own in rows.groupby("system", sort=False):
        for measure in (name for name in MEASURES if name in rows):
            rated = own.dropna(subset=measure)
            wrong, slope = (rated.gold != rated.predicted).to_numpy(float), UNKNOWN
            if (
                min(wrong.sum(), (1 - wrong).sum()) >= FEWEST_ERRORS
                and rated[measure].nunique() > 1
            ):
                harder = rated[measure] / rated[measure].std()
                slope = partial_slope(wrong, harder, _covariates(rated), rated.post_id)
            found.append((system, measure, len(rated), *slope))
    return pd.DataFrame(found, columns=list(DIFFICULTY.columns))


def _covariates(rows: pd.DataFrame) -> np.ndarray:
    """Give each gold label its own curve over the confidence, and each target its own level."""
    is_frequent = rows.groupby("target").target.transform("size") >= FEWEST_OF_A_TARGET
    columns = [pd.get_dummies(rows.gold + "/" + rows.target.where(is_frequent, "")).to_numpy(float)]
    for label in rows.gold.unique():
        own = ((rows.gold == label) & rows.confidence.notna()).to_numpy()
        if rows.confidence[own].nunique() > 1:
            ranks = rows.confidence[own].rank(pct=True).to_numpy()[:, None]
            curve = np.column_stack([np.ones(len(ranks)), rows.confidence[own]])
            if own.sum() >= ITEMS_FOR_A_CURVE:
                curve = np.hstack([curve, SplineTransformer(n_knots=3).fit_transform(ranks)])
            columns.append(np.zeros((len(rows), curve.shape[1])))
            columns[-1][own] = curve
    return np.hstack(columns)
