"""Draws the items that the probes are fitted on."""

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.facets import COUNSELLING, FACETS

LOW_LEVEL, HIGH_LEVEL = 0, 2


def draw_items(epitome: pd.DataFrame, per_level: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw as many high items as low ones for each facet.

    A seeker appears once in a facet, so that items are independent and no fold shares a post.

    Args:
        epitome: The EPITOME corpus.
        per_level: The number of level-2 items, and of level-0 ones.
        rng: Draws them.

    Returns:
        The rows of `ITEMS`, in random order within each level.

    Raises:
        InputError: The corpus has too few seekers at one level.
    """
    drawn = []
    for facet, column in FACETS.items():
        pool = epitome[epitome[column].isin([LOW_LEVEL, HIGH_LEVEL])]
        pool = pool.sample(frac=1, random_state=rng).assign(high=pool[column] == HIGH_LEVEL)
        # High pairs are the scarce ones, so a seeker with both keeps the high one.
        pool = pool.sort_values("high", ascending=False, kind="stable").drop_duplicates("seeker_id")
        if (available := min(pool.high.sum(), (~pool.high).sum())) < per_level:
            raise InputError(
                f"EPITOME has {available} seekers at the rarer level of {column}. "
                f"Lower empathy.items_per_level from {per_level} to that or less."
            )
        drawn.append(pool.groupby("high").head(per_level).assign(facet=facet, frame=COUNSELLING))
    return pd.concat(drawn, ignore_index=True).rename(columns={"row": "item_id"})
