"""Numbers and lists as they stand in a sentence. It imports no heavy library."""

from collections.abc import Iterable


def listed(names: Iterable[str], otherwise: str = "none") -> str:
    """Return the distinct `names` as "a, b and c", or `otherwise` if there are none."""
    *others, last = list(dict.fromkeys(names)) or [otherwise]
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    """Return `number` with `noun`, which gets an s unless there is one."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"


def duration(seconds: float) -> str:
    """Return `seconds` in whole minutes, and at least one, or in hours from two hours on."""
    if seconds < 7200:
        return counted(max(1, round(seconds / 60)), "minute")
    return counted(round(seconds / 3600), "hour")
