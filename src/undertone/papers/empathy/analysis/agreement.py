"""Measures how far the instruments agree with each other."""

from itertools import combinations

import numpy as np
import pandas as pd

from undertone.papers.empathy.instruments import scale_of
from undertone.stats.association import interval_alpha, spearman_rho
from undertone.stats.bootstrap import Bootstrap

COLUMNS = ["model", "facet", "first", "second", "n", "value", "ci_low", "ci_high", "spearman"]


def agreement(
    scores: pd.DataFrame, generations: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Compare each two instruments on the distinct replies that both scored.

    Args:
        scores: The rows of `SCORES`. Each scale is mapped to run from 0 to 1.
        generations: The rows of `GENERATIONS`.
        bootstrap: Resamples the prompts.

    Returns:
        The rows of `AGREEMENT`.
    """
    rows = []
    replies = scores.merge(generations, on="generation_id")
    for (model, facet), scored in replies.groupby(["model", "facet"], sort=False):
        by_text = scored.pivot_table("score", ["prompt_id", "text"], "instrument", "first")
        for pair in combinations(scores.instrument.unique(), 2):
            both = by_text.reindex(columns=pair).dropna()
            low, high = np.transpose([scale_of(instrument) for instrument in pair])
            shares = (both.to_numpy(float) - low) / (high - low)
            prompts = both.index.get_level_values("prompt_id")
            alpha = bootstrap.statistic(interval_alpha, shares, clusters=prompts)
            rows.append((model, facet, *pair, len(both), *alpha, spearman_rho(*shares.T)))
    return pd.DataFrame(rows, columns=COLUMNS)
