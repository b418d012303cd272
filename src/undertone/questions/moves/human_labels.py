"""Turns a table of people's labels into a sample with known chances."""

import pandas as pd

from undertone.inputs.posts.values import HumanLabels
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.questions.moves.label_sample import check_copies, check_drawn
from undertone.questions.moves.label_tables import read_label_table
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.sheet import SHEET_POSTS, chances


def read_human_labels(
    given: OwnFile | pd.DataFrame,
    measured: Measurements,
    sheet_posts: int = SHEET_POSTS,
    key: pd.DataFrame | None = None,
) -> HumanLabels:
    """Read people's labels for some posts, and check that they can correct an estimate.

    Args:
        given: The table. Without the sheet's columns it is a simple random sample, unless it has a
            column `probability`.
        measured: The posts, with the model's labels.
        sheet_posts: The size that a sheet was drawn with.
        key: The rows of `SHEET_KEY`, if the run has drawn a sheet.

    Returns:
        Their labels. A label that nobody gave has no column.

    Raises:
        InputError: A cell cannot be read, the rows do not fit the posts, or the labels are not
            people's, or not on a random sample.
    """
    table, rows, values, notes = read_label_table(
        given, measured.posts, measured.moves, measured.outcome
    )
    values = check_copies(table, values, measured)
    probability = None
    if "post_id" not in table:
        probability = _sheet_chances(table, rows, measured, sheet_posts, key)
    elif "probability" in table:
        probability = _stated_chances(table).groupby(rows).first().reindex(values.index)
    check_drawn(table, values, probability, measured)
    return HumanLabels(values, probability, notes)


def _sheet_chances(
    table: OwnTable, rows: pd.Series, measured: Measurements, size: int, key: pd.DataFrame | None
) -> pd.Series:
    """A post's chance follows from its stratum, so a sheet outlives a change of the seed."""
    chance, ids = chances(measured, size), measured.posts.post_id
    if key is not None and ids[rows].isin(key.post_id).all():
        return chance.where(ids.isin(key.post_id[key.probability.notna()]))
    if measured.reach > 1 and not set(measured.moves) & set(measured.confidence):
        table.refuse(
            "it is another run's sheet, and does not show which posts its replies were drawn for. "
            "Give it to the command, with that run's posts, labeller and seed."
        )
    return chance


def _stated_chances(table: OwnTable) -> pd.Series:
    chance = read_numbers(table, "probability", below_1000=True)
    remedy = (
        "It is read as the post's chance of being drawn, so give one above 0, up to 1. If it is "
        f"something else, leave it out: {table.file.ignore_remedy('probability')}."
    )
    table.reject(~chance.between(0, 1, "right"), "probability", "is no probability", remedy)
    return chance
