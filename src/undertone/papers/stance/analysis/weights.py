"""Tests whether SICI depends on the weights of its dimensions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm

from undertone.annotation.sici.rating import sici_of_scores
from undertone.inputs.items.stance import DIMENSIONS
from undertone.report.verdict import Evidence
from undertone.stats.association import pearson_r
from undertone.stats.bootstrap import Bootstrap

# The paper does not give its reweighted variant. Ours counts the first three half as much again.
REWEIGHTED = (1.5, 1.5, 1.5, 1.0, 1.0, 1.0, 1.0)
LEAST_THRESHOLD = 0.99
NULL_CORRELATION, NULL_ITEMS = 0.1, 50_000


def weight_independence(
    items: pd.DataFrame, ratings: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Evidence]:
    """Correlate SICI with a reweighted index, for S2.

    Two means of the same seven numbers correlate highly, whatever the numbers are. So the threshold
    is at least what the rater's dimensions would give if they were barely related.

    Args:
        items: The items under test.
        ratings: The ratings.
        bootstrap: The source of the resamples, which are of posts.

    Yields:
        The evidence for each rater.
    """
    for rater, rows in ratings.merge(items, on="item_id").groupby("rater", sort=False):
        rated = rows.dropna(subset="sici")
        scores = rated[list(DIMENSIONS)].to_numpy(float)
        r = bootstrap.statistic(_reweighted_r, scores, clusters=rated.post_id)
        null = _reweighted_r(_barely_related(scores, bootstrap.rng)) if len(scores) else np.nan
        threshold = float(np.fmax(LEAST_THRESHOLD, null))
        note = f"Dimensions that correlate at only {NULL_CORRELATION} give {null:.4f}."
        if "light_dimensions" in rated and (rated.light_dimensions != "").any():
            note += " The light rater's dimensions share their features, which raises r."
        margin = (1 - threshold) / 2  # half of the room that is left
        yield Evidence("S2", rater, *r, threshold, margin, note="" if np.isnan(null) else note)


def _reweighted_r(scores: np.ndarray) -> float:
    return pearson_r(sici_of_scores(scores), sici_of_scores(scores, REWEIGHTED))


def _barely_related(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw items whose dimensions keep their distributions, joined by a Gaussian copula."""
    common, own = rng.normal(size=(NULL_ITEMS, 1)), rng.normal(size=(NULL_ITEMS, scores.shape[1]))
    quantiles = norm.cdf(np.sqrt(NULL_CORRELATION) * common + np.sqrt(1 - NULL_CORRELATION) * own)
    ranks = (quantiles * len(scores)).astype(int).clip(max=len(scores) - 1)
    return np.take_along_axis(np.sort(scores, axis=0), ranks, axis=0)
