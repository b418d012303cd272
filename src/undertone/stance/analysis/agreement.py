"""Measures the raters' agreement with each other, and with the reference set."""

from itertools import combinations

import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.stance.analysis.tables import AGREEMENT
from undertone.stance.index import DIMENSIONS
from undertone.stance.reference import reference_scores
from undertone.stats.agreement import ordinal_alpha, spearman_rho
from undertone.stats.bootstrap import Bootstrap


def agreement(items: pd.DataFrame, ratings: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Compute Krippendorff's α over all raters, and Spearman's ρ for each pair.

    The reference set is no rater of the run, so it is in the pairs and not in α.

    Args:
        items: The items under test.
        ratings: All raters' ratings.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        The table `AGREEMENT`, for SICI and for each dimension.
    """
    raters = list(ratings.rater.unique())
    scores = pd.concat([ratings, reference_scores(items)])
    posts = items.set_index("item_id").post_id
    table = []
    for dimension in ("sici", *DIMENSIONS):
        wide = scores.pivot(index="item_id", columns="rater", values=dimension).astype(float)
        wide = wide.reindex(columns=[*raters, *wide.columns.intersection([REFERENCE])])
        if len(raters) > 1:
            shared = wide[raters].dropna(thresh=2)
            alpha = bootstrap.statistic(ordinal_alpha, shared, clusters=posts[shared.index])
            table.append((dimension, "alpha", ", ".join(raters), len(shared), *alpha))
        for pair in combinations(wide, 2):
            both = wide[list(pair)].dropna()
            rho = bootstrap.statistic(spearman_rho, *both.T.to_numpy(), clusters=posts[both.index])
            table.append((dimension, "spearman", " and ".join(pair), len(both), *rho))
    return pd.DataFrame(table, columns=list(AGREEMENT.columns))
