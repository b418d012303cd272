"""Reads a column of times in any format, as long as it is unambiguous."""

import pandas as pd

from undertone.own.table import OwnTable

ADVICE = "Write times as 2026-03-04 15:30, or leave the column out."
YEARS = (1970, 2100)
MILLISECONDS_FROM = 1e11  # as seconds, that is the year 5138


def read_times(table: OwnTable, column: str) -> pd.Series:
    """Read a column of dates, times or Unix timestamps.

    Args:
        table: The user's table.
        column: Our name for the column. A number in it is seconds or milliseconds since 1970.

    Returns:
        The times in UTC, which a time without a zone is taken to be. An empty cell is null.

    Raises:
        InputError: A cell is no time, or the order of its day, month and year cannot be told.
    """
    given = table.optional(column)
    counted = given.str.fullmatch(r"(\d{9,10}|\d{13})([.,]\d+)?")
    numbers = given[counted].str.replace(",", ".").astype(float)
    seconds = numbers.where(numbers < MILLISECONDS_FROM, numbers / 1000)
    bare = given.str.fullmatch(r"\d{1,7}([.,]\d+)?")
    table.reject(bare, column, "is no date, and too small for seconds since 1970", ADVICE)
    short = given.str.match(r"\d\d-\d\d?-\d\d\b")
    table.reject(short, column, "could have its year or its day first", ADVICE)
    written = given[~counted & given.notna()]
    parsed = [pd.to_datetime(seconds, unit="s", utc=True), *_parsed(table, column, written)]
    times = pd.concat(part.dt.floor("ms").dt.as_unit("ms") for part in parsed).reindex(given.index)
    table.reject(given.notna() & ~times.dt.year.between(*YEARS), column, "is no time", ADVICE)
    return times


def _parsed(table: OwnTable, column: str, written: pd.Series) -> list[pd.Series]:
    parts = written.str.extract(r"^(\d{1,2})([./-])(\d{1,2})[./-]\d{2,4}")
    first, second, other_form = parts[0].astype(float), parts[2].astype(float), parts[0].isna()
    day_first, month_first = (first > 12).any() or (parts[1] == ".").any(), (second > 12).any()
    if day_first == month_first:
        problem = "could have its day or its month first"
        table.reject(~other_form & (first != second), column, problem, ADVICE)
    # Alone, 15:30 would be read as today's.
    dated = written.where(written.str.contains(r"\d{4}") | ~other_form)
    return [
        pd.to_datetime(dated[rows], errors="coerce", utc=True, format="mixed", dayfirst=bool(order))
        for rows, order in [(other_form, False), (~other_form, day_first)]
    ]
