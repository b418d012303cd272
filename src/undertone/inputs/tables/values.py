"""Reads a column of yes and no, of numbers or of categories, and checks its empty cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from undertone.inputs.tables.numbers import (
    is_like_a_code,
    looks_numeric,
    read_numbers,
    reject_summary_row,
)
from undertone.inputs.tables.sources import UNLABELLED, OwnFile
from undertone.inputs.tables.table import OwnTable

# A code for a missing value is in this many cells, and this many times as far from the next value
# as any two others are. Fewer distinct values show no scale.
FEWEST_CODED, CODE_GAP, FEWEST_LEVELS = 5, 2, 2
MOST_DISTINCT = 0.5  # of a category's cells. With more, too few posts share a value to compare
# These end the names of a model's further columns.
CONFIDENCE, STATUS, LABELLER = "_confidence", "_status", "_labeller"
FLAG_WORDS = {"yes": "yes y true 1", "no": "no n false 0"}


def read_number_or_flag(table: OwnTable, column: str) -> pd.Series:
    """Read a column as numbers if most of its cells are, and else as true or false."""
    if not _given(table, column).str.contains(r"\d").mean() > 0.5:
        return read_flags(table, column)
    reject_summary_row(table, "post_id", numbers := read_numbers(table, column))
    return numbers


def read_flags(table: OwnTable, column: str) -> pd.Series:
    """Read a column as true or false, and null where its cell is empty."""
    # The sentiment's codes, such as 0 and 1, mean something else here.
    answers = " ".join(FLAG_WORDS.values()).split()
    own = {
        word: meant
        for word, meant in table.file.labels.items()
        if meant.casefold() in answers or (meant == UNLABELLED and word not in answers)
    }
    mapped = replace(table, file=replace(table.file, labels=own))
    return mapped.labels(column, FLAG_WORDS).map({"yes": True, "no": False}).astype("boolean")


def check_values(table: OwnTable, column: str, values: pd.Series, is_covariate: bool) -> None:
    """Count the empty cells, and refuse what may stand for one, or an empty one that may be no."""
    header, is_empty = table.headers[column], values.isna()
    table.note_rows(is_empty, f"Posts without a value of {header}")
    if is_covariate:  # an empty cell and a code are each a category of their own there
        return
    if is_empty.any() and (values.dropna() == 1).all():
        remedy = "If an empty cell means no, write no in it."
        table.reject(is_empty, column, "is empty, in a column that has only yes", remedy)
    counts = values.value_counts().sort_index()
    steps = np.diff(counts.index)
    for end in (0, -1) if len(counts) > FEWEST_LEVELS else ():
        code = f"{counts.index[end]:.15g}"
        is_apart = abs(steps[end]) >= CODE_GAP * np.delete(steps, end).max()
        is_stated = table.file.labels.get(code) == code
        if (
            is_apart
            and counts.iloc[end] >= FEWEST_CODED
            and is_like_a_code(counts.index[end])
            and not is_stated
        ):
            remedy = f"{table.file.empty_remedy([code])} If it is a real value, " + (
                f"say so: {table.file.setting('labels', f'{{{code}: {code}}}')}."
                if isinstance(table.file, OwnFile)
                else "add a half to the whole column, which changes no effect."
            )
            problem = "lies apart from the other values, and may be a code for a missing one"
            table.reject(values == counts.index[end], column, problem, remedy)


def read_covariate(table: OwnTable, column: str) -> pd.Series:
    """Read numbers, or else categories, each as its place in alphabetical order."""
    if looks_numeric(given := _given(table, column)).mean() > 0.5:
        return read_number_or_flag(table, column)
    words = given.str.casefold()
    if words.nunique() > max(2, MOST_DISTINCT * len(words)):
        table.refuse(
            f"the covariate '{table.headers[column]}' holds neither numbers nor categories, as "
            f"most of its cells differ, such as {given.iloc[0][:40]!r}. Turn it into numbers, or "
            "group its values."
        )
    return words.rank(method="dense").reindex(table.cells.index)


def _given(table: OwnTable, column: str) -> pd.Series:
    return table.optional(column).mask(table.waived(column)).dropna()
