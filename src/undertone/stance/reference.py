"""The model-labelled reference set: seven scores for an item, kept by id and without its text."""

import zlib

import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.resources import PACKAGE
from undertone.stance.index import DIMENSIONS, sici

FILES = "stance/reference_scores/*.csv"


def reference_scores(items: pd.DataFrame) -> pd.DataFrame:
    """For the items that have them. The checksum keeps a score from an id whose text changed."""
    stored = pd.concat(map(pd.read_csv, sorted(PACKAGE.glob(FILES))))
    checksums = [zlib.crc32(f"{row.target}\n{row.text}".encode()) for row in items.itertuples()]
    scores = items[["item_id"]].assign(checksum=checksums).merge(stored).drop(columns="checksum")
    return scores.assign(rater=REFERENCE, sici=sici(scores[list(DIMENSIONS)].to_numpy(float)))
