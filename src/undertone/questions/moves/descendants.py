"""Quantities of a post that are averaged over its descendants."""

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.scheme import ALL_TAGS


def mean_over_descendants(values: np.ndarray, ancestors: np.ndarray) -> np.ndarray:
    """Average, for each post, the values that its descendants hold for it.

    Args:
        values: In the shape of `ancestors`, with a column for each hop, or one column for all hops.
        ancestors: What `ancestor_rows` gave.

    Returns:
        A mean for each post, which is NaN where no descendant has a value.
    """
    values = np.broadcast_to(values, ancestors.shape)
    held = (ancestors != NO_POST) & ~np.isnan(values)
    counts = np.bincount(ancestors[held], minlength=len(ancestors))
    totals = np.bincount(ancestors[held], values[held], minlength=len(ancestors))
    return np.asarray(totals / np.where(counts, counts, np.nan))


def effects_table(effects: np.ndarray, posts: pd.DataFrame) -> pd.DataFrame:
    """Return the (k, posts, tags) array `effects` as rows, for the `posts` that have a reply."""
    answered = posts.post_id.isin(posts.parent_id)
    wide = pd.concat(
        posts[["post_id", "thread_id"]].assign(k=k, **dict(zip(ALL_TAGS, by_tag.T, strict=True)))[
            answered
        ]
        for k, by_tag in enumerate(effects, start=1)
    )
    return wide.melt(["post_id", "thread_id", "k"], var_name="tag", value_name="effect")
