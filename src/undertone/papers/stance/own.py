"""Reads the files of the user's own items, training items, ratings and predictions."""

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.predictions import MAX_PREDICTIONS, predictions_of
from undertone.inputs.items.ratings import ratings_of
from undertone.inputs.items.reader import KEY, MAX_ROWS, as_items, items_of
from undertone.inputs.settings import OwnFile, OwnSettings
from undertone.inputs.tables.given import GivenFile
from undertone.inputs.tables.table import DELETED
from undertone.papers.stance.items import training_items, without_test_texts


def read_items(file: OwnFile, target: str | None = None) -> pd.DataFrame:
    """Return the items in `file` that can be used. Without a column for it, all have `target`."""
    items = read_every_item(file, target)
    return items.loc[items.usable, ~items.columns.str.startswith(KEY)].reset_index(drop=True)


def read_every_item(file: OwnFile, target: str | None) -> pd.DataFrame:
    """Return what `items_of` does for `file` and `target`: every row, as predictions count them."""
    items = items_of(GivenFile(file, MAX_ROWS), target, ["target"])
    if items.numbered.any():
        file.note("It has no id column, so its items are numbered from 1.")
    usable = items[items.usable]
    for what, rows in {
        "Items without a gold label, which get only a SICI": usable.label.isna(),
        "Items that are rated though their post was deleted": usable.text.isin(DELETED),
    }.items():
        if rows.any():
            file.note(f"{what}: {rows.sum():,} of {len(rows):,}.")
    return items


def run_items(own: OwnSettings, stored: pd.DataFrame) -> pd.DataFrame:
    """Return every item of the user's table in `own`, or without one the `stored` corpus items."""
    file = own.file("stance")
    return read_every_item(file, own.stance_target) if file else as_items(stored)


def read_training(file: OwnFile, target: str | None = None) -> pd.DataFrame:
    """Return the labelled items in `file`, which may all have `target`. It needs two labels."""
    items = items_of(GivenFile(file, MAX_ROWS), target, ["target", "label"])
    items = items.dropna(subset="label").sort_values(["text", "target", "label"])
    if items.label.nunique() < 2:
        raise InputError(
            f"{file.locate()}: the methods' examples need at least two of the labels. Add "
            "labelled items."
        )
    return items.assign(item_id="training-" + items.item_id)


def training_for_own_items(
    items: pd.DataFrame,
    file: OwnFile | None,
    semeval: pd.DataFrame | None,
    target: str | None = None,
) -> pd.DataFrame:
    """Choose the labelled items that the methods may show beside the user's items.

    Args:
        items: The user's items.
        file: The user's training items, which are used if there are any.
        semeval: The SemEval-2016 corpus, or None where no method runs for want of gold labels.
        target: The target of the user's training items, if they have no column for it.

    Returns:
        The training items whose text is no test item's. With neither source there are none.
    """
    if file:
        return without_test_texts(items, read_training(file, target))
    return items.head(0) if semeval is None else training_items(semeval, None, items)


def read_ratings(file: OwnFile, items: pd.DataFrame) -> pd.DataFrame:
    """Return people's mean scores in `file` for each of the `items` that they rated."""
    return ratings_of(GivenFile(file, MAX_ROWS), items)


def read_predictions(file: OwnFile, items: pd.DataFrame | None) -> pd.DataFrame:
    """Return what `predictions_of` does for `file` and `items`."""
    return predictions_of(GivenFile(file, MAX_PREDICTIONS), items)
