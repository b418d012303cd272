"""Splits EPITOME by seeker."""

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.facets import FACETS

# Seekers are assigned to these in turn: 70%, 10% and 20%.
SPLIT_CYCLE = ("train", "test", "train", "validation", "train", "train", "test", *["train"] * 3)


def split_by_seeker(epitome: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Assign each seeker to the training, validation or test set.

    Seekers are assigned in turn in order of their highest levels, which stratifies the sets.

    Args:
        epitome: The EPITOME corpus.
        rng: Orders the seekers who have the same levels.

    Returns:
        The corpus with a column `split`.

    Raises:
        InputError: It has fewer than ten seekers.
    """
    levels = list(FACETS.values())
    # One post under two ids is one seeker.
    seekers = epitome.groupby("seeker_post").seeker_id.transform("min")
    seekers = seekers.groupby(epitome.seeker_id).transform("min")
    highest = epitome.groupby(seekers)[levels].max().sample(frac=1, random_state=rng)
    if len(highest) < len(SPLIT_CYCLE):
        raise InputError(
            f"EPITOME has {len(highest)} seekers, and a split needs {len(SPLIT_CYCLE)}."
        )
    order = highest.sort_values(levels, kind="stable").index
    return epitome.assign(split=seekers.map(pd.Series(np.resize(SPLIT_CYCLE, len(order)), order)))
