"""Picks the user's posts that the report quotes."""

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import reading_order
from undertone.questions.moves.measurements import Measurements

EXAMPLES = 3  # posts for each move
THREAD_POSTS = 12


def examples(measured: Measurements, rng: np.random.Generator) -> pd.DataFrame:
    """Return the rows of `MOVE_EXAMPLES` for `measured`, as `rng` draws them."""
    posts = measured.posts[["post_id", "text"]].assign(outcome=measured.later)
    having = (posts[measured.values[m] == 1].dropna().assign(move=m) for m in measured.moves)
    return pd.concat(rows.sample(min(EXAMPLES, len(rows)), random_state=rng) for rows in having)


def example_thread(measured: Measurements) -> pd.DataFrame:
    """Return the rows of `MOVE_THREAD`: a thread of `measured` that is short and has many moves."""
    posts, made = measured.posts, measured.values[list(measured.moves)] == 1
    kinds = made.groupby(posts.thread_id).any().sum(axis=1)
    excess = (posts.groupby("thread_id").size() - THREAD_POSTS).abs()
    best = (kinds - excess / THREAD_POSTS).idxmax()
    thread = reading_order(posts[posts.thread_id == best]).head(THREAD_POSTS)
    values = measured.values.get(measured.outcome, pd.Series(np.nan, posts.index))[thread.index]
    return thread.assign(
        tags=[", ".join(made.columns[made.loc[row]]) for row in thread.index],
        note=["" if pd.isna(v) else f"Its {measured.outcome} is {v:g}." for v in values],
    )
