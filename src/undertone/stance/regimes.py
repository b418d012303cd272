"""Correctness along the SICI axis."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from undertone.stance.outcomes import zero_shot_panels
from undertone.stance.tables import FITS
from undertone.stats.association import pearson_r
from undertone.stats.segmented import fit_segmented
from undertone.status import Status

MAX_BINS = 10
MIN_ITEMS_PER_BIN = 12


def fit_regimes(outcomes: pd.DataFrame, min_share: float) -> pd.DataFrame:
    """A segmented fit for each model and corpus, over the items that have a SICI."""
    table = []
    for panel, rows in zero_shot_panels(outcomes):
        rated = rows.dropna(subset="sici")
        x, y = rated.sici.to_numpy(), rated.correct.to_numpy(float)
        table.append(panel | {"n": len(rated)} | _fit(x, y, min_share))
    return pd.DataFrame(table, columns=list(FITS.columns))


def sici_bins(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The rated rows in groups of about equal size, by rising SICI. Equal values stay together."""
    rated = rows.dropna(subset="sici")
    count = np.clip(len(rated) // MIN_ITEMS_PER_BIN, 1, MAX_BINS)
    below = rated.sici.rank(method="min") - 1
    return [group for _, group in rated.groupby(below * count // len(rated))]


def _fit(x: np.ndarray, y: np.ndarray, min_share: float) -> dict[str, object]:
    fit = fit_segmented(x, y, min_share)
    if isinstance(fit, Status):
        return {"status": fit}
    r2_segmented = 1 - fit.rss / (len(y) * y.var())
    return asdict(fit) | {
        "r2_segmented": r2_segmented,
        "r2_line": pearson_r(x, y) ** 2,
        "status": Status.OK,
    }
