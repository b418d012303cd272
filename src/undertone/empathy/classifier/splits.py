"""EPITOME, split by seeker."""

import numpy as np
import pandas as pd

from undertone.empathy.facets import FACETS
from undertone.errors import InputError

# Seekers are dealt to these in turn: 70%, 10% and 20%.
DEAL = ("train", "test", "train", "validation", "train", "train", "test", *["train"] * 3)


def split_by_seeker(epitome: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Seekers are dealt in order of their highest levels, so each split has its share of each."""
    levels = list(FACETS.values())
    # One post under two ids is one seeker.
    seekers = epitome.groupby("seeker_post").seeker_id.transform("min")
    seekers = seekers.groupby(epitome.seeker_id).transform("min")
    highest = epitome.groupby(seekers)[levels].max().sample(frac=1, random_state=rng)
    if len(highest) < len(DEAL):
        raise InputError(f"EPITOME has {len(highest)} seekers, and a split needs {len(DEAL)}.")
    order = highest.sort_values(levels, kind="stable").index
    return epitome.assign(split=seekers.map(pd.Series(np.resize(DEAL, len(order)), order)))
