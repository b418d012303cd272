"""Sorts numeric labels into a high and a low class, and refuses what may be a code for missing."""

import re

import numpy as np
import pandas as pd

from undertone.inputs.tables.numbers import is_like_a_code, read_numbers, reject_summary_row
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.wording import listed

MOST_CODES = 3  # at one end of the scale
GAP = 1.5  # times the widest step between the other levels, from which a code lies apart
WIDEST_STEP = 0.8  # of the levels' range. Past it, any value would be a class by itself


def read_levels(table: OwnTable) -> pd.Series:
    """Read each numeric label as its place in their range, from 0 to 1, or NaN.

    A value that may stand for a missing label is refused.
    """
    levels = read_numbers(table, "label")
    reject_summary_row(table, "text", levels)  # its sum would move the classes' bounds
    confirmed = {float(word) for word in confirmed_levels(table)}
    if codes := sorted(set(_possible_codes(levels.dropna())) - confirmed):
        table.reject(levels.isin(codes), "label", _problem(levels, codes), _remedy(table, codes))
    places = (levels - levels.min()) / (levels.max() - levels.min())
    if places.notna().any() and set(levels.dropna()) != {0, 1}:
        high = thirds(places)
        table.file.note(
            f"In '{table.headers['label']}', {levels[high].min():g} and above is read as high, and "
            f"{levels[~high].max():g} and below as low."
        )
    return places


def confirmed_levels(table: OwnTable) -> set[str]:
    """List the numbers that own.labels maps to themselves, which so are no codes."""
    labels = table.file.labels.items()
    return {to for word, to in labels if word == to and re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", to)}


def thirds(places: pd.Series) -> pd.Series:
    """Mark the places, from 0 to 1, in the top third. The middle third is null."""
    third = (3 * places).round(9)
    return (third >= 2).astype("boolean").where((third <= 1) | (third >= 2))


def _possible_codes(levels: pd.Series) -> list[float]:
    distinct = np.unique(levels)
    if np.array_equal(distinct, [-1, 0, 1]):  # a sentiment's scale, or yes and no with -1 for none
        counts = levels.value_counts()
        return [-1] if 2 * counts[-1] < min(counts[0], counts[1]) else []
    if np.array_equal(distinct, -distinct[::-1]):
        return []
    rest = distinct
    while len(apart := _apart(rest)):
        rest = np.setdiff1d(rest, apart)
    return list(np.setdiff1d(distinct, rest))


def _apart(distinct: np.ndarray) -> np.ndarray:
    """Find the values at one end of the sorted levels that may be off their scale."""
    if len(distinct) < 3 or 0 <= distinct[0] <= distinct[-1] <= 1:  # probabilities may cluster
        return distinct[:0]
    steps = np.diff(distinct)
    below, above = np.split(distinct, [steps.argmax() + 1])
    for end, rest in ((above, below), (below, above)):
        if len(end) <= min(MOST_CODES, len(rest)):
            is_off = steps.max() > GAP * np.diff(rest).max() and _are_codes(end)
            if is_off or (len(end) == 1 and steps.max() > WIDEST_STEP * steps.sum()):
                return end
    # A scale that is meant to cross zero reaches about as far below it as above.
    negative = distinct[distinct < 0]
    is_lopsided = len(negative) <= MOST_CODES and -2 * distinct[0] <= distinct[-1]
    return negative if is_lopsided and _are_codes(negative) else distinct[:0]


def _are_codes(values: np.ndarray) -> bool:
    return all(map(is_like_a_code, values))


def _problem(levels: pd.Series, codes: list[float]) -> str:
    rest = levels[~levels.isin(codes)]
    return f"may be a code for no label, as the others run from {rest.min():g} to {rest.max():g}"


def _remedy(table: OwnTable, codes: list[float]) -> str:
    words = [f"{code:.15g}" for code in codes]
    if not isinstance(table.file, OwnFile):
        column = f"{table.file.name}[{table.headers['label']!r}]"
        return (
            f"If so, make it missing: {column}.replace([{', '.join(words)}], None). If it is a "
            "level, give the labels as high and low, as with pd.cut."
        )
    waived, kept = (", ".join(f"{w}: {to or w}" for w in words) for to in ("null", ""))
    return (
        f"If {listed(words)} {'stand' if words[1:] else 'stands'} for none, give "
        f"{table.file.setting('labels', f'{{{waived}}}')}. For a level of the scale, give "
        f"{table.file.setting('labels', f'{{{kept}}}')}."
    )
