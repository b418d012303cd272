"""The model-labelled reference set: seven scores for an item, kept by id and without its text."""

import zlib

import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.annotation.sici.rating import sici_of_scores
from undertone.inputs.items.stance import DIMENSIONS
from undertone.resources import PACKAGE

FILES = "papers/stance/reference_scores/*.csv"


def reference_scores(items: pd.DataFrame) -> pd.DataFrame:
    """Return the seven scores and the SICI of those `items` that are in the reference set."""
    scores = match_scores(items, pd.concat(map(pd.read_csv, sorted(PACKAGE.glob(FILES)))))
    return scores.assign(
        rater=REFERENCE, sici=sici_of_scores(scores[list(DIMENSIONS)].to_numpy(float))
    )


def match_scores(items: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Look up stored scores.

    A checksum of the target and the text keeps a score from an id whose text has changed.

    Args:
        items: A table with item_id, target and text.
        stored: A table with item_id, checksum and the scores.

    Returns:
        The item_id and the scores of those items that have any.
    """
    checksums = [zlib.crc32(f"{row.target}\n{row.text}".encode()) for row in items.itertuples()]
    return items[["item_id"]].assign(checksum=checksums).merge(stored).drop(columns="checksum")
