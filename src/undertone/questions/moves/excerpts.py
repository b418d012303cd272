"""Picks the user's posts that the report quotes."""

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import reading_order
from undertone.questions.moves.measurements import Measurements
from undertone.report.tables import CONVERSATION
from undertone.schema import NUMBER, TEXT, Table

EXAMPLES = 3  # posts for each move
THREAD_POSTS = 12

MOVE_EXAMPLES = Table(
    "Three posts with each move, drawn at random from those that have an outcome. Read them to see "
    "whether the label means what you meant.",
    key=("move", "post_id"),
    columns={"move": TEXT, "post_id": TEXT, "text": TEXT, "outcome": NUMBER},
)
MOVE_THREAD = Table(
    "The start of one thread, picked because it is short and has several of the moves. Each reply "
    "stands below its parent.",
    key=("post_id",),
    columns={"post_id": TEXT, **CONVERSATION},
)


def examples(measured: Measurements, rng: np.random.Generator) -> pd.DataFrame:
    """Draw the rows of `MOVE_EXAMPLES`."""
    posts = measured.posts[["post_id", "text"]].assign(outcome=measured.later)
    having = (posts[measured.values[m] == 1].dropna().assign(move=m) for m in measured.moves)
    return pd.concat(rows.sample(min(EXAMPLES, len(rows)), random_state=rng) for rows in having)


def example_thread(measured: Measurements) -> pd.DataFrame:
    """Pick the rows of `MOVE_THREAD`: a thread that is short and has many of the moves."""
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
