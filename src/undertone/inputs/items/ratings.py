"""Reads people's ratings of the items' difficulty, against which a rater is checked."""

from dataclasses import replace

import pandas as pd

from undertone.inputs.items.matching import by_id
from undertone.inputs.items.reader import ID, UserTable, opened
from undertone.inputs.items.stance import DIMENSIONS
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.table import OwnTable


def read_ratings(ratings: UserTable, items: pd.DataFrame) -> pd.DataFrame:
    """Read people's scores from 0 to 4, on any of the dimensions, for some of `read_every_item`'s.

    Each rated item gets a row, with the mean of its scores on each dimension, or null for none.
    """
    layout = {"item_id": replace(ID, required=True), **{name: Column(name) for name in DIMENSIONS}}
    with opened(ratings, "ratings", "stance_ratings") as given:
        return _mean_scores(given.read(layout), items)


def _mean_scores(table: OwnTable, items: pd.DataFrame) -> pd.DataFrame:
    if not any(name in table for name in DIMENSIONS):
        table.refuse(f"it needs a column for one of {', '.join(DIMENSIONS)}.")
    scores = pd.DataFrame({name: read_numbers(table, name, below_1000=True) for name in DIMENSIONS})
    for name, values in scores.items():
        if (outside := (values < 0) | (values > 4)).any():
            as_code = table.file.empty_remedy(table.cells[name][outside])
            remedy = f"If the scale is another, rescale all scores. If it is a code: {as_code}"
            table.reject(outside, name, "is not from 0 to 4", remedy)
    ids = items.item_id.iloc[by_id(table, items)].set_axis(scores.index)
    table.note_rows(ids.duplicated(keep=False), "Rows that are averaged with another of their item")
    return scores.groupby(ids).mean().reset_index()
