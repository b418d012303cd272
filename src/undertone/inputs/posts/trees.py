"""The table of posts, and walks through its reply trees."""

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.schema import FLAG, INTEGER, TEXT, TIME, Nullable, Table

NO_POST = -1

POSTS = Table(
    "Every post that can be traced to its root, with its split if a model is trained or tested. "
    "Stance and veracity are a corpus's human labels, where it has any.",
    key=("post_id",),
    columns={
        "post_id": TEXT,
        "thread_id": TEXT,
        "parent_id": Nullable(TEXT),
        "event": TEXT,
        "platform": TEXT,
        "split": Nullable(TEXT),
        "depth": INTEGER,
        "time": Nullable(TIME),
        "text": TEXT,
        "author_id": Nullable(TEXT),
        "verified": Nullable(FLAG),
        "followers": Nullable(INTEGER),
        "started_thread": FLAG,
        "stance": Nullable(TEXT),
        "veracity": Nullable(TEXT),
    },
)


def parent_rows(posts: pd.DataFrame) -> np.ndarray:
    """Find the position of each post's parent, or `NO_POST` if its thread lacks it."""
    rows = pd.Index(posts.post_id).get_indexer(posts.parent_id)
    threads = posts.thread_id.to_numpy()
    return np.where((rows != NO_POST) & (threads[rows] == threads), rows, NO_POST)


def ancestor_rows(parents: np.ndarray, window: int) -> np.ndarray:
    """List up to `window` ancestors for each post, the parent first, filled up with `NO_POST`."""
    columns = [parents]
    while len(columns) < window:
        above = np.where(columns[-1] == NO_POST, NO_POST, parents[columns[-1]])
        if (above == NO_POST).all():
            break
        columns.append(above)
    return np.column_stack(columns)


def ancestor_ids(
    posts: pd.DataFrame, post_ids: pd.Index | pd.Series, hops: pd.Series
) -> np.ndarray:
    """Find the id that lies so many hops above each of some posts, or None for a null."""
    steps, rows = hops.fillna(0).to_numpy(int), pd.Index(posts.post_id).get_indexer(post_ids)
    ancestors = ancestor_rows(parent_rows(posts), steps.max(initial=1))
    return np.where(steps > 0, posts.post_id.to_numpy()[ancestors[rows, steps - 1]], np.array(None))


def trace_upward(parents: np.ndarray, post_ids: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Find each post's hops to the topmost post above it, and that post's position.

    Raises:
        InputError: Posts reply to each other in a cycle.
    """
    top = np.where(parents == NO_POST, np.arange(len(parents)), parents)
    hops = (parents != NO_POST).astype(int)
    for _ in range(len(parents).bit_length()):  # each round doubles the reach
        hops, top = hops + hops[top], top[top]
    if (looping := parents[top] != NO_POST).any():
        cycle = sorted(post_ids.iloc[np.unique(top[looping])])
        raise InputError(
            f"These posts reply to each other in a circle: {', '.join(cycle[:20])}. "
            "Correct the parent of one of them."
        )
    return hops, top


def depths(posts: pd.DataFrame) -> pd.Series:
    """Count the hops from each post to its thread's root, or give null if it is cut off."""
    hops, top = trace_upward(parent_rows(posts), posts.post_id)
    is_root = (posts.post_id == posts.thread_id).to_numpy()
    return pd.Series(hops, index=posts.index, dtype="Int64").where(is_root[top])


def with_ancestors(posts: pd.DataFrame, wanted: pd.Series) -> pd.DataFrame:
    """Keep the flagged posts and all above them, which are whole trees again."""
    parents, kept = parent_rows(posts), wanted.to_numpy(copy=True)
    rows = np.flatnonzero(kept)
    while len(rows := np.setdiff1d(parents[rows], NO_POST)):
        kept[rows] = True
    return posts[kept]


def author_features(posts: pd.DataFrame) -> np.ndarray:
    """Describe each post's author: verified, scaled log followers, and the thread's starter.

    Reddit lacks the first two, which are then 0.
    """
    verified, followers = posts[["verified", "followers"]].to_numpy(float, na_value=0).T
    return np.column_stack([verified, np.log10(1 + followers) / 5, posts.started_thread])


def reading_order(thread: pd.DataFrame) -> pd.DataFrame:
    """Order one thread's posts as a page shows them: each reply below its parent."""
    thread = thread.sort_values("time", kind="stable")
    replies, order = thread.groupby("parent_id").groups, []
    waiting = list(thread.index[thread.parent_id.isna()])
    while waiting:
        order.append(row := waiting.pop())
        waiting += list(replies.get(thread.post_id[row], []))[::-1]
    return thread.loc[order]
