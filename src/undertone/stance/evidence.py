"""The statistics behind the stance claims."""

from collections.abc import Iterator

import pandas as pd

from undertone.report.verdict import Evidence
from undertone.stance.index import DIMENSIONS, sici
from undertone.stats.association import pearson_r
from undertone.stats.bootstrap import Bootstrap

# The paper does not give its reweighted variant. Ours counts the first three half as much again.
REWEIGHTED = (1.5, 1.5, 1.5, 1.0, 1.0, 1.0, 1.0)
WEIGHTS_THRESHOLD = 0.99
WEIGHTS_MARGIN = 0.005  # half of the room that is left above the threshold


def weight_independence(
    items: pd.DataFrame, ratings: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Evidence]:
    """No control gates this: it is about the formula, whatever the ratings measure."""
    for rater, rows in ratings.merge(items, on="item_id").groupby("rater", sort=False):
        rated = rows.dropna(subset="sici")
        reweighted = sici(rated[list(DIMENSIONS)].to_numpy(float), REWEIGHTED)
        r = bootstrap.statistic(pearson_r, rated.sici, reweighted, clusters=rated.post_id)
        yield Evidence("S2", rater, *r, WEIGHTS_THRESHOLD, WEIGHTS_MARGIN)
