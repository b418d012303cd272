"""Reads a column of times in any usual format, as long as it is unambiguous."""

from dataclasses import replace
from datetime import date

import pandas as pd

from undertone.inputs.tables.dates import ORDERS, WrittenTime, date_readings, split_time
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable

YEARS = (1970, 2100)
EXCEL_EPOCH = 25_569  # the serial date of 1 January 1970
SINCE_1970 = r"(\d{9,10}|\d{13}|\d{16}|\d{19})([.,]\d+)?"  # seconds, and their thousandths in turn
SERIAL_DATE = r"[3-6]\d{4}([.,]\d+)?"  # as Excel counts the days from 1982 to 2091
CLOCK_ALONE = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\.?)?"
TO_THE_HOUR = r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])"
ISO_8601 = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+][01]\d:?[0-5]\d)?"
DATE = (  # enough to tell that a column holds dates
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d? \w+ \d{4}|\w+ \d\d?, \d{4})"
    r"(T|\b).*"
)
OFFSET = r"(?:Z|[-+]\d\d:?\d\d)$"


def read_times(table: OwnTable, column: str) -> pd.Series:
    """Read a column of dates, times or Unix timestamps.

    Args:
        table: The user's table. Its file's `date_format`, if it has one, says how they are written.
        column: Our name for the column. A number in it counts from 1970, in seconds or in their
            thousandths, millionths or billionths.

    Returns:
        The times in UTC, which a time without a zone is taken to be. An empty cell is null.

    Raises:
        InputError: A cell is no time, or the order of its day, month and year cannot be told.
    """
    given = table.quantities(column).dropna()
    stated = table.file.date_format if isinstance(table.file, OwnFile) else None
    if stated == "excel":
        days = pd.to_numeric(given.str.replace(",", "."), errors="coerce").astype(float)
        parts = [_from_seconds(((days - EXCEL_EPOCH) * 86_400).round())]
    elif stated and stated not in ORDERS:
        dated = given.where(given.str.contains(r"\d"))  # pandas would read "now"
        parts = [pd.to_datetime(dated, format=stated, errors="coerce", utc=True)]
    else:
        counted, standard = given.str.fullmatch(SINCE_1970), given.str.fullmatch(ISO_8601)
        written, has_zone = _written(table, column, given[~counted & ~standard], stated)
        parts = [
            _counted(table, column, given[counted]),
            pd.to_datetime(given[standard], format="ISO8601", errors="coerce", utc=True),
            written,
        ]
        naive = (standard & ~given.str.contains(OFFSET)).mask(~counted & ~standard, ~has_zone)
        if not naive.all():  # one zone for all changes no order and no delay
            what = f"Times in '{table.headers[column]}' without a zone, taken as UTC"
            table.note_rows(naive.astype(bool), what)
    times = pd.concat(part.dt.floor("ms").dt.as_unit("ms") for part in parts)
    problem = f"is no time in the format {stated}" if stated else "is no time"
    wrong = ~times.dt.year.between(*YEARS)
    if (wrong := wrong.sort_index()).any():
        remedy = _advice(table, column, '"%d.%m.%Y %H.%M"')
        if wrong.mean() < 0.5:  # the format is right, and these cells are not
            remedy = table.file.empty_remedy(given[wrong])
        table.reject(wrong, column, problem, remedy)
    return times.reindex(table.cells.index)


def with_dates(table: OwnTable, column: str, dates: str) -> OwnTable:
    """Return `table` with the column `dates` put before `column`, if that holds only clocks."""
    if column not in table or dates not in table:
        return table
    clocks = table.cells[column]
    if not clocks[clocks != ""].str.fullmatch(CLOCK_ALONE, case=False).all():
        return table
    days = table.quantities(dates).str.replace(r"[ T]00:00:00$", "", regex=True)
    joined = (days + " " + clocks).str.strip().fillna("")
    return replace(table, cells=table.cells.assign(**{column: joined}))


def _counted(table: OwnTable, column: str, given: pd.Series) -> pd.Series:
    if (hourly := given.str.fullmatch(TO_THE_HOUR)).all():
        problem = "could be a date with an hour, or seconds since 1970"
        table.reject(hourly, column, problem, _advice(table, column, '"%Y%m%d%H"'))
    digits = given.str.replace(r"[.,].*", "", regex=True).str.len().clip(lower=10)
    return _from_seconds(given.str.replace(",", ".").astype(float) / 10.0 ** (digits - 10))


def _written(
    table: OwnTable, column: str, given: pd.Series, order: str | None
) -> tuple[pd.Series, pd.Series]:
    """Read times as people write them, and say which of them name a zone."""
    if (serial := given.str.fullmatch(SERIAL_DATE)).any():
        problem = "is no date, and too small for seconds since 1970"
        table.reject(serial, column, problem, _advice(table, column, "excel"))
    parts = pd.DataFrame(list(map(split_time, given)), given.index, WrittenTime._fields)
    dates = parts.date.astype("str")
    known = {text: date_readings(text) for text in dates.unique()}
    midnights = {
        each: dates.map({t: _seconds(d[each]) for t, d in known.items() if each in d}).astype(float)
        for each in ORDERS
    }
    order = order or _order(table, column, dates, *midnights.values())
    times = _from_seconds(midnights[order] + parts.seconds.astype(float))
    return times, parts.has_zone.astype(bool)


def _order(
    table: OwnTable, column: str, dates: pd.Series, day_first: pd.Series, month_first: pd.Series
) -> str:
    """Tell from the whole column whether a day comes before its month.

    One date that is real in only one order, or on its weekday in only one, settles it for all. With
    dots, as in 03.04.2026, the day comes first. In 14/03/26 the year comes last, but 14-03-26 is
    refused, as it may come first.
    """
    real = day_first.notna() | month_first.notna()
    short = real & dates.str.contains(r"(?:^|[^\d./-])\d\d-\d\d?-\d\d\b")
    problem = "could have its year or its day first"
    table.reject(short, column, problem, _advice(table, column, '"%y-%m-%d %H:%M"'))
    differs = real & (day_first != month_first)
    dotted = differs & dates.str.contains(r"\d\. ?\d\d?\. ?\d")
    by_day = (real & month_first.isna()).any() or dotted.any()
    by_month = (real & day_first.isna()).any()
    if by_day == by_month:
        problem = "could have its day or its month first"
        table.reject(
            differs, column, problem, _advice(table, column, "day_first", ", or month_first")
        )
    if differs.any():
        how = "day, month, year" if by_day else "month, day, year"
        cell = table.cells[column][differs.idxmax()]
        table.file.note(f"Dates such as '{cell}' are read as {how}.")
    return "day_first" if by_day else "month_first"


def _seconds(day: date) -> int:
    return (day - date(1970, 1, 1)).days * 86_400


def _from_seconds(seconds: pd.Series) -> pd.Series:
    microseconds = (seconds.astype(float).where(seconds.abs() < 5e9) * 1e6).round()
    return pd.to_datetime(microseconds.astype("Int64"), unit="us", utc=True)


def _advice(table: OwnTable, column: str, example: str, others: str = "") -> str:
    advice = "Write times as 2026-03-04 15:30, with any zone as an offset such as -05:00"
    if isinstance(table.file, OwnFile):
        advice += f". Or state their format, as in {table.file.setting('date_format', example)}"
    else:
        advice, others = f"{advice}, or convert them with pd.to_datetime and their format", ""
    return f"{advice}{others}. To do without times: {table.file.ignore_remedy(column)}."
