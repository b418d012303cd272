"""Reads the columns that hold a user's moves, outcome and covariates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from undertone.annotation.definitions import CONFIDENCE
from undertone.inputs.posts.columns import LAYOUTS
from undertone.inputs.tables.columns import Column, normalised
from undertone.inputs.tables.numbers import looks_numeric, read_numbers, reject_summary_row
from undertone.inputs.tables.sources import UNLABELLED, OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.texts.levels import CODE
from undertone.questions.moves.plan import FROM_TREES, NamedColumns

# A code for a missing value is in this many cells, and this many times as far from the next value
# as any two others are. Fewer distinct values show no scale.
FEWEST_CODED, CODE_GAP, FEWEST_LEVELS = 5, 2, 2
MOST_DISTINCT = 0.5  # of a category's cells. With more, too few posts share a value to compare
LAYOUT_NAMES = {name for layout in LAYOUTS for name in layout}  # which a user's may have too
FLAG_WORDS = {"yes": "yes y true 1", "no": "no n false 0"}


@dataclass(frozen=True)
class HumanLabels:
    """People's labels for a random sample of the posts.

    Attributes:
        values: For every post, a column for each label that they gave: 1, 0, or NaN if they did
            not.
        probability: Each drawn post's chance of being drawn, and NaN for the others. It is None if
            the labelled posts are a simple random sample.
        notes: Sentences on what was left out or merged.
    """

    values: pd.DataFrame
    probability: pd.Series | None = None
    notes: Sequence[str] = ()


def layout_of(columns: NamedColumns) -> dict[str, Column]:
    """Return the columns that the user has named in `columns`, and their `_confidence` ones."""
    labels = [*columns.flags, *columns.numbers]
    optional = [*(name + CONFIDENCE for name in labels), *set(columns.numbers) & set(FROM_TREES)]
    return _named(labels, True) | _named(optional, False) | _named(columns.covariates, True)


def read_values(table: OwnTable, columns: NamedColumns) -> pd.DataFrame:
    """Read the columns that were found with `layout_of`.

    Args:
        table: The user's table.
        columns: The columns that the user has named.

    Returns:
        A float for each row, or NaN, under those of the headers that the table has. A category is
        its place in alphabetical order. A model's label stands in for a confidence that it lacks.
    """
    readers = dict.fromkeys(columns.covariates, _read_covariate)
    readers |= dict.fromkeys(columns.numbers, read_number_or_flag)
    readers |= dict.fromkeys(columns.flags, read_flags)
    values = {}
    for name in (name for name in readers if _key(name) in table):
        values[name] = readers[name](table, _key(name)).astype(float)
        if values[name].isna().all():
            table.refuse(f"the column '{name}' is empty. Give it yes or no, or a number.")
        _check_values(table, _key(name), values[name], name in columns.covariates)
        if (companion := name + CONFIDENCE) in table and companion not in readers:
            given = pd.to_numeric(table.cells[companion].str.replace(",", "."), errors="coerce")
            values[companion] = given.astype(float).fillna(values[name]).where(values[name].notna())
    return pd.DataFrame(values, table.cells.index, dtype=float)


def confidence_of(values: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Return the confidence in `values` of those of the labels `names` that a model gave."""
    companions = {name + CONFIDENCE: name for name in names}
    return values.filter(companions).rename(columns=companions)


def read_number_or_flag(table: OwnTable, column: str) -> pd.Series:
    """Return `column` of `table` as numbers if most of its cells are, and else as true or false."""
    if not _given(table, column).str.contains(r"\d").mean() > 0.5:
        return read_flags(table, column)
    reject_summary_row(table, "post_id", numbers := read_numbers(table, column))
    return numbers


def read_flags(table: OwnTable, column: str) -> pd.Series:
    """Return `column` of `table` as true or false, and null where its cell is empty."""
    # The sentiment's codes, such as 0 and 1, mean something else here.
    answers = " ".join(FLAG_WORDS.values()).split()
    own = {
        word: meant
        for word, meant in table.file.labels.items()
        if meant.casefold() in answers or (meant == UNLABELLED and word not in answers)
    }
    mapped = replace(table, file=replace(table.file, labels=own))
    return mapped.labels(column, FLAG_WORDS).map({"yes": True, "no": False}).astype("boolean")


def _check_values(table: OwnTable, column: str, values: pd.Series, is_covariate: bool) -> None:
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
            and re.fullmatch(CODE, code)
            and not is_stated
        ):
            remedy = f"{table.file.empty_remedy([code])} If it is a real value, " + (
                f"say so: {table.file.setting('labels', f'{{{code}: {code}}}')}."
                if isinstance(table.file, OwnFile)
                else "add a half to the whole column, which changes no effect."
            )
            problem = "lies apart from the other values, and may be a code for a missing one"
            table.reject(values == counts.index[end], column, problem, remedy)


def _read_covariate(table: OwnTable, column: str) -> pd.Series:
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


def _named(names: Iterable[str], required: bool) -> dict[str, Column]:
    return {_key(name): Column(normalised(name), required=required) for name in names}


def _key(name: str) -> str:
    return f"{name} (yours)" if name in LAYOUT_NAMES else name
