"""Reads people's ratings of the items' difficulty, against which a rater is checked."""

from dataclasses import replace

import pandas as pd

from undertone.annotation.sici.index import DIMENSIONS
from undertone.inputs.items.matching import by_id
from undertone.inputs.items.reader import ID
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.given import Given
from undertone.inputs.tables.numbers import read_numbers


def ratings_of(given: Given, items: pd.DataFrame) -> pd.DataFrame:
    """Read a table of scores from 0 to 4, on any of the dimensions.

    Args:
        given: The table. Several people may have rated one item.
        items: The items whose ids it must use, as `items_of` gives them.

    Returns:
        A row for each rated item, with its mean on each dimension, or null where it has no score.
    """
    table = given.read(
        {"item_id": replace(ID, required=True), **{d: Column(d) for d in DIMENSIONS}}
    )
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
