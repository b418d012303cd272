"""The negativity after a post, which it may affect, and that before it, which it cannot.

Both leave out what the post's own author wrote. An author who is rude in one post and negative in
the next shows their temper, and no effect on others.
"""

import numpy as np
import pandas as pd

from undertone.threads.causal.descendants import mean_over_descendants
from undertone.threads.scheme import NEGATIVE
from undertone.threads.trees import NO_POST, ancestor_rows, parent_rows

EARLIER_POSTS = 8


def later_negativity(labelled: pd.DataFrame, k: int) -> np.ndarray:
    """Compute the share of each post's descendants by other authors that are negative.

    Args:
        labelled: Whole threads, with one labeller's labels.
        k: How many hops down the descendants count.

    Returns:
        A share for each post, which is NaN where no such descendant has a sentiment.
    """
    ancestors, authors = ancestor_rows(parent_rows(labelled), k), _authors(labelled)
    by_author = authors[ancestors] == authors[:, None]
    negative = np.where(by_author, np.nan, _negative(labelled)[:, None])
    return mean_over_descendants(negative, ancestors)


def earlier_negativity(labelled: pd.DataFrame) -> np.ndarray:
    """Compute the share of negative posts among the eight that precede each one in its thread.

    It is the negative-control outcome. The parent and the root do not count: their sentiments are
    covariates, so an adjusted "effect" on them would be 0 whatever the confounding.

    Args:
        labelled: Whole threads, with one labeller's labels.

    Returns:
        A share for each post, which is NaN where none of the eight counts, or it has no time.
    """
    threads, parents = pd.factorize(labelled.thread_id)[0], parent_rows(labelled)
    seconds = (labelled.time - labelled.time.min()).dt.total_seconds().to_numpy()
    negative = np.where(parents == NO_POST, np.nan, _negative(labelled))
    order, authors = np.lexsort((seconds, threads)), _authors(labelled)
    totals, counts = np.zeros((2, len(labelled)))
    for lag in range(1, EARLIER_POSTS + 1):
        post, earlier = order[lag:], order[:-lag]
        counted = (
            (threads[earlier] == threads[post])
            & (seconds[earlier] < seconds[post])
            & (earlier != parents[post])
            & (authors[earlier] != authors[post])
            & ~np.isnan(negative[earlier])
        )
        totals[post[counted]] += negative[earlier[counted]]
        counts[post[counted]] += 1
    return np.asarray(totals / np.where(counts, counts, np.nan))


def _negative(labelled: pd.DataFrame) -> np.ndarray:
    known = labelled.sentiment.notna()
    return np.asarray((labelled.sentiment == NEGATIVE).where(known).to_numpy(float))


def _authors(labelled: pd.DataFrame) -> np.ndarray:
    """Number the authors. A post without one has a number of its own."""
    codes = pd.factorize(labelled.author_id)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)
