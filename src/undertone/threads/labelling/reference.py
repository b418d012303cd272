"""The model-labelled reference set: replies' labels, kept by id and without their text."""

from functools import cache

import pandas as pd

from undertone.resources import PACKAGE

FILES = "threads/reference_labels/*.csv"


@cache
def reference_labels() -> pd.DataFrame:
    paths = sorted(PACKAGE.glob(FILES))
    return pd.concat((pd.read_csv(p, dtype={"post_id": "str"}) for p in paths), ignore_index=True)
