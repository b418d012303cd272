"""Turns cells into text. No type is guessed, so "None" stays a word and an id its digits."""

import re

EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
NESTED = "\0nested"  # stands for a list or an object, which is refused if its column is used
HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def cell_text(value: object) -> str:
    """Return `value` as text. A float too large to be exact keeps its exponent, and so is no id."""
    if isinstance(value, str):
        if not value.isascii():  # JSON can hold half of an emoji, where a tweet was cut
            value = HALF_A_PAIR.sub("\N{REPLACEMENT CHARACTER}", value)
        return value.replace("\r\n", "\n").strip()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < EXACT_BELOW else f"{value:E}"
    return NESTED if isinstance(value, list | dict) else str(value)
