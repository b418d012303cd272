"""The model-labelled reference set: replies' labels, kept by id and without their text."""

from functools import cache

import pandas as pd

from undertone.resources import PACKAGE

FILES = "threads/reference_labels/*.csv"


@cache
def reference_labels() -> pd.DataFrame:
    """Return the reference set: `post_id`, `sentiment`, `source_hops` and 0 or 1 for each tag."""
    paths = sorted(PACKAGE.glob(FILES))
    return pd.concat((pd.read_csv(p, dtype={"post_id": "str"}) for p in paths), ignore_index=True)


def labelled_ids(annotations: pd.DataFrame) -> pd.Series:
    """Return the ids of the posts that PHEME's `annotations` or the reference set label."""
    return pd.concat([annotations.post_id, reference_labels().post_id])
