"""Turns cells into text. No type is guessed, so "None" stays a word and an id its digits."""

import re
from decimal import Decimal

EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
NESTED = "\0nested"  # stands for a list or an object, which is refused if its column is used
NUMBER_MARK = "\0number "  # goes before a `Number` in a data frame, which keeps no subclass
FORMULA_ERRORS = (
    *("#REF!", "#NAME?", "#N/A", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#ERROR!", *(f"Err:{code}" for code in range(500, 600))),
)
HALF_A_PAIR = re.compile("[\ud800-\udfff]")


class Number(str):
    """The text of a cell that was stored as a number, so that its point is a decimal point."""


def cell_text(value: object) -> str:
    """Return `value` as text. A float too large to be exact keeps its exponent, and so is no id."""
    if isinstance(value, Number):
        return value
    if isinstance(value, str):
        if not value.isascii():  # JSON can hold half of an emoji, where a tweet was cut
            value = HALF_A_PAIR.sub("\N{REPLACEMENT CHARACTER}", value)
        return value.replace("\r\n", "\n").strip()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < EXACT_BELOW else f"{value:E}"
    if isinstance(value, float | Decimal):
        return Number(value)
    return NESTED if isinstance(value, list | dict) else str(value)


def marked_text(value: object) -> str:
    """Return the `cell_text` of `value`, with the mark of a number that `OwnTable.of` takes off."""
    return NUMBER_MARK + text if isinstance(text := cell_text(value), Number) else text
