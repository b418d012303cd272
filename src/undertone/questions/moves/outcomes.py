"""The outcome after a post, which it may affect, and that before it, which it cannot.

Both leave out what the post's own author wrote. An author who is rude in one post and negative in
the next shows their temper, and no effect on others.
"""

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.papers.threads.scheme import NEGATIVE
from undertone.questions.moves.descendants import mean_over_descendants

EARLIER_POSTS = 8


def later_negativity(labelled: pd.DataFrame, k: int) -> np.ndarray:
    """Compute the share of each post's descendants by other authors that are negative.

    Args:
        labelled: Whole threads, with one labeller's labels.
        k: How many hops down the descendants count.

    Returns:
        A share for each post, which is NaN where no such descendant has a sentiment.
    """
    return later_mean(labelled, _negative(labelled), k)


def later_mean(posts: pd.DataFrame, values: np.ndarray, k: int) -> np.ndarray:
    """Return the mean of `values` over others' replies to each of `posts`, within `k` hops."""
    ancestors = counted_ancestors(posts, k)
    return mean_over_descendants(values[:, None], ancestors)


def later_counts(posts: pd.DataFrame, values: np.ndarray, k: int) -> np.ndarray:
    """Return how many of `values` each of `posts` has in its `later_mean` within `k` hops."""
    ancestors = counted_ancestors(posts, k)[~np.isnan(values)]
    return np.bincount(ancestors[ancestors != NO_POST], minlength=len(posts))


def counted_ancestors(posts: pd.DataFrame, k: int) -> np.ndarray:
    """Return the `ancestor_rows` of `posts` within `k` hops, without those by the same author."""
    ancestors, authors = ancestor_rows(parent_rows(posts), k), _authors(posts)
    return np.where(authors[ancestors] == authors[:, None], NO_POST, ancestors)


def earlier_negativity(labelled: pd.DataFrame) -> np.ndarray:
    """Compute the share of negative posts among the eight that precede each one in its thread.

    It is the negative-control outcome. The parent and the root do not count: their sentiments are
    covariates, so an adjusted "effect" on them would be 0 whatever the confounding.

    Args:
        labelled: Whole threads, with one labeller's labels.

    Returns:
        A share for each post, which is NaN where none of the eight counts, or it has no time.
    """
    return earlier_mean(labelled, _negative(labelled))


def earlier_mean(
    posts: pd.DataFrame, values: np.ndarray, places: np.ndarray | None = None
) -> np.ndarray:
    """Average values over the posts that `earlier_negativity` counts.

    Args:
        posts: Whole threads.
        values: One for each post, or NaN.
        places: What orders the posts, in place of their times.

    Returns:
        A mean for each post, or NaN.
    """
    threads, parents = pd.factorize(posts.thread_id)[0], parent_rows(posts)
    if places is None:
        places = (posts.time - posts.time.min()).dt.total_seconds().to_numpy()
    values = np.where(parents == NO_POST, np.nan, values)
    order, authors = np.lexsort((places, threads)), _authors(posts)
    totals, counts = np.zeros((2, len(posts)))
    for lag in range(1, EARLIER_POSTS + 1):
        post, earlier = order[lag:], order[:-lag]
        counted = (
            (threads[earlier] == threads[post])
            & (places[earlier] < places[post])
            & (earlier != parents[post])
            & (authors[earlier] != authors[post])
            & ~np.isnan(values[earlier])
        )
        totals[post[counted]] += values[earlier[counted]]
        counts[post[counted]] += 1
    return np.asarray(totals / np.where(counts, counts, np.nan))


def _negative(labelled: pd.DataFrame) -> np.ndarray:
    known = labelled.sentiment.notna()
    return np.asarray((labelled.sentiment == NEGATIVE).where(known).to_numpy(float))


def _authors(labelled: pd.DataFrame) -> np.ndarray:
    """Number the authors. A post without one has a number of its own."""
    codes = pd.factorize(labelled.author_id)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)
