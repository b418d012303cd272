"""Reads the items' other columns for an audit: coders' labels, and what may describe a slice."""

import re

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.labels import GOLD_HEADER, Labels, disagreement
from undertone.inputs.tables.cells import FORMULA_ERRORS, NESTED
from undertone.inputs.tables.given import LIKE_AN_ID
from undertone.inputs.tables.numbers import looks_numeric, read_numbers
from undertone.inputs.tables.table import NO_VALUE, OwnTable
from undertone.inputs.tables.times import DATE, read_times

COLUMN = "column:"  # starts the name of a column that may describe a slice. Its header follows
CODER = re.compile(r"(?i)annotator|coder|rater|worker|^(label|annotation|ann)(\W*_?\d+|[\W_].)$")
# A column that a system wrote would make a slice of its own errors. The audit checks values too.
BY_A_SYSTEM = re.compile(
    r"(?i)(?<![a-z])(pred|predicted|prediction|logit|prob|proba|probability|conf|confidence)s?"
    r"(?![a-z])|^p[_(]|^(correct|wrong|error|loss)$"
)
MOST_VERSIONS = 50  # distinct numbers, up to which 1.1 and 1.10 are two names
MOSTLY = 0.95  # of the cells that are not empty


def other_columns(
    table: OwnTable, others: pd.DataFrame, labels: Labels, gold: pd.Series
) -> tuple[dict[str, pd.Series], list[str]]:
    """Read the `others` of a table's columns, and list the headers that were used.

    Returns:
        Columns that start with `COLUMN`, as numbers, times or categories. With several coders,
        `disputed` is 1 where they differ, 0 where they agree, and null with under two labels.
    """
    with_labels = labels.among(others)
    coders = {  # a word that is no gold label, such as "unsure", is a vote too
        header: own.fillna(others[header].str.lower().mask(_is_empty(others[header])))
        for header, own in with_labels.items()
        if CODER.search(header)
    }
    coders = coders if len(coders) > 1 else {}
    found, used = {}, [*coders]
    for header in map(str, others):
        is_copy = header in with_labels and (
            GOLD_HEADER.search(header) or disagreement(with_labels[header], gold) == 0
        )
        if is_copy or header in coders or BY_A_SYSTEM.search(header):
            continue
        if (values := _typed(table, header, others[header])).nunique() > 1:
            found[COLUMN + header] = values
            used.append(header)
    if coders:
        votes = pd.DataFrame(coders)
        differ = votes.notna() & votes.ne(votes.bfill(axis=1).iloc[:, 0], axis=0)
        found["disputed"] = differ.any(axis=1).astype(float).where(votes.count(axis=1) > 1)
    return found, used


def _typed(table: OwnTable, header: str, cells: pd.Series) -> pd.Series:
    """Read numbers, times or names. A column that the audit can do without stops nothing."""
    is_empty = _is_empty(cells)
    codes, distinct = pd.factorize(cells.mask(is_empty))
    shown, uses = pd.Series(distinct, dtype="str"), np.bincount(codes[codes >= 0])
    kinds = [(looks_numeric(shown), read_numbers), (shown.str.fullmatch(DATE), read_times)]
    try:
        for fits, read in [] if LIKE_AN_ID.search(header) or _are_codes(shown) else kinds:
            if uses[fits].sum() >= MOSTLY * uses.sum():
                values = read(_alone(table, header, shown.where(fits, "")), header).reindex(codes)
                values = values.set_axis(cells.index)
                table.note_rows(values.isna() & ~is_empty, f"Cells of '{header}' that are unread")
                return values
        is_free_text = len(shown) > len(cells) / 2
        names = cells.mask(cells.isin([NESTED, *FORMULA_ERRORS]) | is_free_text, "")
        return _alone(table, header, names).groups(header).astype("category")
    except InputError:
        table.file.note(f"No slice uses '{header}', as its cells cannot be read in one way.")
        return pd.Series(np.nan, cells.index)


def _is_empty(cells: pd.Series) -> pd.Series:
    return cells.isin(["", NESTED, *FORMULA_ERRORS]) | cells.str.lower().isin(NO_VALUE)


def _are_codes(distinct: pd.Series) -> bool:
    """Tell whether numbers would lose something, as with the zip code 02139 or version 1.10."""
    numbers = pd.to_numeric(distinct, errors="coerce").dropna()
    is_versioned = len(numbers) <= MOST_VERSIONS and not numbers.is_unique
    return bool(is_versioned or distinct.str.fullmatch(r"0\d+").any())


def _alone(table: OwnTable, header: str, cells: pd.Series) -> OwnTable:
    return OwnTable.of(table.file, cells.to_frame(header), [header], {header: 0})
