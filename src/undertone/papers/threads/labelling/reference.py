"""The model-labelled reference set: replies' labels, kept by id and without their text."""

from functools import cache

import pandas as pd

from undertone.papers.threads.scheme import TAGS
from undertone.resources import PACKAGE

FILES = "papers/threads/reference_labels/*.csv"


@cache
def reference_set() -> pd.DataFrame:
    """Read the whole reference set.

    Returns:
        `post_id`, `sentiment`, `source_hops`, `weight` and the tags. A reply's weight is the number
        of replies that it stands for: the inverse of its chance of being drawn. The replies with
        tags were labelled before the draw, and stand for themselves. A row with a sentiment alone
        is the parent of a reply, and is there to give that reply's shift.
    """
    paths = sorted(PACKAGE.glob(FILES))
    rows = pd.concat((pd.read_csv(p, dtype={"post_id": "str"}) for p in paths), ignore_index=True)
    return rows.assign(weight=rows.weight.mask(rows[TAGS[0]].notna(), 1.0))


def reference_replies() -> pd.DataFrame:
    """Return the rows of `reference_set` that have a source and a weight."""
    return reference_set().dropna(subset="weight")


def reference_labels() -> pd.DataFrame:
    """Return the replies with tags: `post_id`, `sentiment`, `source_hops` and 0 or 1 for each."""
    rows = reference_set()[["post_id", "sentiment", "source_hops", *TAGS]].dropna()
    return rows.astype(dict.fromkeys(["source_hops", *TAGS], int)).reset_index(drop=True)


def labelled_ids(annotations: pd.DataFrame) -> pd.Series:
    """Return the ids of the posts that PHEME's `annotations` or the reference set label."""
    return pd.concat([annotations.post_id, reference_replies().post_id])
