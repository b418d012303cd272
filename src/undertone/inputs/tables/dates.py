"""Splits a written time into its date and its clock, and lists what the date could mean.

General parsers guess: they fill in a missing day, swap a month with a day to make it fit, and read
GMT+1 as an hour behind UTC. So only the forms below are accepted.
"""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

ORDERS = ("day_first", "month_first")
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
FILLERS = {"at", "on", "of", "the", "t", "st", "nd", "rd", "th"}
# A name after the offset adds nothing to it, as in GMT+0100 (CET) or -0500 EST.
ZONE = r"""(?:
    (?:z|utc?|gmt)?\s*(?P<sign>[-+\u2212])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:])
    (?:\s*\([^()]*\)|\s+(?:utc|[a-z]{2,3}t)$)? | (?:z|utc?|gmt)\b(?!\s*[-+\u2212])
)"""
CLOCK = re.compile(
    rf"""(?<!\d)(?P<hour>[01]?\d|2[0-3])
    (?:[:h](?P<minute>[0-5]?\d)(?::(?P<second>[0-5]?\d(?:[.,]\d+)?))?(?!:?\d)|(?=\s*[ap]\.?m\b))
    (?:\s*(?P<half>[ap])\.?m\b\.?)?(?:\s*(?P<zone>{ZONE}))?""",
    re.VERBOSE,
)
LAST_ZONE = re.compile(rf"\s(?P<zone>{ZONE})$", re.VERBOSE)
HOUR_ALONE = re.compile(r"^\d{4}-\d\d-\d\d[t ]\d\d(?=$|z|[-+])")
COMPACT = re.compile(r"^(\d{4}-?\d\d-?\d\d)[t ]?(\d\d)(\d\d)(\d\d)?(?![\d:])")


class WrittenTime(NamedTuple):
    """A time in two parts.

    Attributes:
        date: All of the text but the clock and the zone.
        seconds: From that date's midnight in UTC, or NaN if the clock is impossible.
        has_zone: Whether the text has a zone or an offset.
    """

    date: str
    seconds: float
    has_zone: bool


def split_time(text: str) -> WrittenTime:
    """Return the parts of the time in `text`. One without a clock is at midnight."""
    text = HOUR_ALONE.sub(r"\g<0>:00", text.lower())
    text, seconds = COMPACT.sub(lambda m: f"{m[1]} {m[2]}:{m[3]}:{m[4] or '00'}", text), 0.0
    if clock := CLOCK.search(text):
        text, hour = f"{text[: clock.start()]} {text[clock.end() :]}".strip(), int(clock["hour"])
        if clock["half"] == "a" and hour > 12:
            return WrittenTime(text, float("nan"), False)
        if clock["half"]:
            hour = hour % 12 + 12 * (clock["half"] == "p")
        seconds = 3600 * hour + 60 * int(clock["minute"] or 0)
        seconds += float((clock["second"] or "0").replace(",", "."))
    zone = clock if clock and clock["zone"] else LAST_ZONE.search(text)
    if zone and zone is not clock:
        text = text[: zone.start()]
    if zone and zone["sign"]:
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        seconds -= offset.total_seconds() * (1 if zone["sign"] == "+" else -1)
    return WrittenTime(text, seconds, bool(zone))


def date_readings(text: str) -> dict[str, date]:
    """Read a date, which must have a day, a month and a year.

    Args:
        text: The date in lower case, with English names if it has any.

    Returns:
        What it means under each of `ORDERS` that gives a real date on the weekday that it names.
        A date that starts with its year, or names its month, means the same under both.
    """
    if re.search(r"\+|[^\x00-\x7f\s·•年月日]", text):
        return {}
    words = [word for word in re.findall(r"[a-z]+|\d+", text) if word not in FILLERS]
    weekdays = {n for word in words if (n := _position(word, WEEKDAYS))}
    words = [word for word in words if not _position(word, WEEKDAYS)]
    if len(words) == 1 and len(digits := words[0]) == 8:
        words = [digits[:4], digits[4:6], digits[6:]]
    readings = {}
    for order in ORDERS:
        with suppress(ValueError):
            found = _date(words, order)
            if weekdays <= {found.isoweekday()}:
                readings[order] = found
    return readings


def _date(words: list[str], order: str) -> date:
    first, second, third = words
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "month_first" and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) not in {2, 4} or len(day) > 2:
        raise ValueError(words)
    century = 0 if len(year) == 4 else 1900 if int(year) >= 70 else 2000
    return date(century + int(year), _position(month, MONTHS) or int(month), int(day))


def _position(word: str, names: str) -> int | None:
    """Find the name, counted from 1, that `word` is or abbreviates."""
    fitting = [n for n, name in enumerate(names.split(), start=1) if name.startswith(word)]
    return fitting[0] if fitting and len(word) >= 3 else None
