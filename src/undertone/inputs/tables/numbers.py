"""Reads a column of numbers, with a decimal point or comma and with thousands separators."""

import re

import numpy as np
import pandas as pd

from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable

SUMMARY_ROW = r"(grand )?(totals?|sum)\b.*"
SIGNS = {"point": ".", "comma": ","}
SPACES = (
    " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
)


def read_numbers(table: OwnTable, column: str, *, below_1000: bool = False) -> pd.Series:
    """Read a column of numbers.

    2,500 and 2.500 can each be read in two ways. The setting own.decimal decides, or else another
    cell of the column that can be read in one way only. A cell that was stored as a number, as in
    a workbook or Parquet, is taken as it is.

    Args:
        table: The user's table.
        column: Our name for the column.
        below_1000: Whether the scale is known to have no thousands.

    Returns:
        Finite floats, and NaN where a cell is empty or says NA, or own.labels maps it to null.

    Raises:
        InputError: A cell is no number, or nothing tells its decimal sign from a separator.
    """
    given = table.quantities(column)
    is_stored = table.stored_as_number.reindex(given.index, columns=[column], fill_value=False)
    stored = _values(given.where(is_stored[column]), "point")
    given = given.mask(stored.notna())  # nor does such a cell settle what the texts beside it mean
    point, comma = (_values(given, decimal) for decimal in SIGNS)
    stated = table.file.decimal if isinstance(table.file, OwnFile) else None
    if stated:
        numbers = point if stated == "point" else comma
    else:
        numbers = point.fillna(comma)
        if (either := point.notna() & comma.notna() & (point != comma)).any():
            if below_1000:
                numbers[either] = point.where(point.abs() < comma.abs(), comma)
            elif _decimal_sign(table, column, point, comma, either) == "comma":
                numbers[either] = comma
    if (wrong := given.notna() & numbers.isna()).any():
        problem = f"is no number with a decimal {stated}" if stated else "is no number"
        table.reject(wrong, column, problem, table.file.empty_remedy(given[wrong]))
    return numbers.fillna(stored)


def reject_summary_row(table: OwnTable, column: str, numbers: pd.Series) -> None:
    """Refuse `table` if a row says total in `column`, and holds the sum of the other `numbers`."""
    says_so = table.optional(column).str.fullmatch(SUMMARY_ROW, case=False)
    is_summary = says_so & np.isclose(numbers, numbers.sum() - numbers)
    table.reject(is_summary, column, "looks like a spreadsheet's summary row", "Delete the row.")


def is_like_a_code(value: float) -> bool:
    """Tell whether surveys write this number for no answer, as they do -1, 9, 98 and 77."""
    return bool(re.fullmatch(r"-\d+|9*[7-9]|(\d)\1+", f"{value:.15g}"))


def looks_numeric(given: pd.Series) -> pd.Series:
    """Return which of the `given` cells are numbers, with either decimal sign."""
    return _values(given, "point").notna() | _values(given, "comma").notna()


def _values(given: pd.Series, decimal: str) -> pd.Series:
    """Read the cells that are well formed with this decimal sign. India groups digits in twos."""
    sign = SIGNS[decimal]
    separator = f"[{SPACES}{'.,'.replace(sign, '')}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({separator}\d{{2,3}})*{separator}\d{{3}})"
    given = given.str.replace("\N{MINUS SIGN}", "-")
    fits = given.str.fullmatch(rf"[-+]?({whole}([{sign}]\d*)?|[{sign}]\d+)([eE][-+]?\d+)?")
    plain = given.where(fits).str.replace(separator, "", regex=True).str.replace(sign, ".")
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _decimal_sign(
    table: OwnTable, column: str, point: pd.Series, comma: pd.Series, either: pd.Series
) -> str:
    only_point, only_comma = point.notna() & comma.isna(), comma.notna() & point.isna()
    if only_point.any() != only_comma.any():
        decimal = "point" if only_point.any() else "comma"
        cell = table.cells[column][only_point | only_comma].iloc[0]
        table.file.note(f"'{table.headers[column]}' has a decimal {decimal}, as in {cell}.")
        return decimal
    doubtful, whole = table.cells[column][either], point[point == comma].abs()
    # Three decimals are common. But 975 beside 1.025, or 5 beside 1.200, suggests thousands.
    suggests_thousands = len(whole) and (whole.max() > 100 or doubtful.str.endswith("0").any())
    if only_point.any() or doubtful.str.contains(",").any() or suggests_thousands:
        remedy = (
            f"State the decimal sign, as in {table.file.setting('decimal', 'point')}, or comma."
            if isinstance(table.file, OwnFile)
            else "Convert the column to numbers first."
        )
        table.reject(either, column, "could have a decimal sign or a thousands separator", remedy)
    table.file.note(f"In '{table.headers[column]}', {doubtful.iloc[0]} has a decimal point.")
    return "point"
