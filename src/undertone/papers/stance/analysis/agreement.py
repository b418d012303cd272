"""Measures the raters' agreement with each other, and with the reference set."""

from itertools import combinations

import pandas as pd

from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.tables import AGREEMENT
from undertone.papers.stance.reference import reference_scores
from undertone.stats.association import ordinal_alpha, spearman_rho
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
    scores = pd.concat([ratings, reference_scores(items)])
    posts = items.set_index("item_id").post_id
    table = []
    for dimension in ("sici", *DIMENSIONS):
        if ratings.rater.nunique() > 1:
            table.append(rater_alpha(items, ratings, dimension, bootstrap))
        wide = _by_rater(scores, dimension)
        for pair in combinations(wide, 2):
            both = wide[list(pair)].dropna()
            rho = bootstrap.statistic(spearman_rho, *both.T.to_numpy(), clusters=posts[both.index])
            table.append(_row(dimension, "spearman", " and ".join(pair), len(both), *rho))
    return pd.DataFrame(table, columns=list(AGREEMENT.columns))


def rater_alpha(
    items: pd.DataFrame, ratings: pd.DataFrame, dimension: str, bootstrap: Bootstrap
) -> dict[str, object]:
    """Compute ordinal Krippendorff's α, on the items that two or more raters scored.

    Args:
        items: The items under test.
        ratings: Two or more raters' ratings.
        dimension: The column of the ratings that is compared.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        A row of the table `AGREEMENT`.
    """
    shared = _by_rater(ratings, dimension).dropna(thresh=2)
    posts = items.set_index("item_id").post_id[shared.index]
    alpha = bootstrap.statistic(ordinal_alpha, shared, clusters=posts)
    return _row(dimension, "alpha", ", ".join(shared.columns), len(shared), *alpha)


def _by_rater(ratings: pd.DataFrame, dimension: str) -> pd.DataFrame:
    wide = ratings.pivot(index="item_id", columns="rater", values=dimension)
    return wide[list(ratings.rater.unique())].astype(float)


def _row(*values: object) -> dict[str, object]:
    return dict(zip(AGREEMENT.columns, values, strict=True))
