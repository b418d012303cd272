"""Matches the headers of a user's table to the columns that we need."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from undertone.errors import InputError
from undertone.inputs.tables.sources import UNLABELLED, YAML_WORDS, Source

Matches = Mapping[str, list[int]]


@dataclass(frozen=True)
class Column:
    """The headers under which a column is recognised.

    Attributes:
        usual: Headers that name it, separated by spaces.
        vague: Headers that name it only where the table has none from `usual`.
        required: Whether a table without it is refused.
        rare: Headers that name it only where the table has none of the others. The first is taken.
        otherwise: A sentence on what a table may have in its place, for the refusal.
    """

    usual: str
    vague: str = ""
    required: bool = False
    rare: str = ""
    otherwise: str = ""


Layout = Mapping[str, Column]  # the wanted columns, by our names


def match_columns(
    header: Sequence[str], columns: Mapping[str, Column], stated: Mapping[str, str]
) -> Matches:
    """Find the positions of the headers that could be each column, for those that have any.

    `stated` has the header that the user says a column has, or null for none.
    """
    names, taken = list(map(normalised, header)), set(map(normalised, stated.values()))

    def positions(words: set[str]) -> list[int]:
        return [n for n, name in enumerate(names) if name in words]

    def usual(words: str) -> list[int]:
        return positions(set(map(normalised, words.split())) - taken)

    def best(name: str, column: Column) -> list[int]:
        if name in stated:
            fitting = (positions({word}) for word in _stated_names(stated[name]))
        else:
            fitting = (usual(words) for words in (column.usual, column.vague, *column.rare.split()))
        return next(filter(None, fitting), [])

    return {name: places for name, column in columns.items() if (places := best(name, column))}


def possible_names(columns: Mapping[str, Column], stated: Mapping[str, str]) -> set[str]:
    """Return every normalised header that `match_columns` may take for `columns` and `stated`."""
    known = " ".join(f"{each.usual} {each.vague} {each.rare}" for each in columns.values())
    named = (word for header in stated.values() for word in _stated_names(header))
    return {*map(normalised, known.split()), *named}


def _stated_names(header: str) -> list[str]:
    """YAML reads a header such as No as a truth value, which reaches us as False."""
    return [] if header == UNLABELLED else YAML_WORDS.get(header, [normalised(header)])


def missing_columns(
    matches: Matches, columns: Mapping[str, Column], stated: Mapping[str, str]
) -> list[str]:
    """Return those of `columns` that are required or `stated` by the user, and not in `matches`."""
    named = {name for name, header in stated.items() if header != UNLABELLED}
    needed = [name for name, column in columns.items() if column.required or name in named]
    return [name for name in needed if name not in matches]


def suggestion(missing: str, header: Sequence[str]) -> str:
    """Return a question that names the one of `header` that looks like `missing`, or else ""."""
    headers = {normalised(name): name for name in header}
    close = get_close_matches(normalised(missing), headers, n=1, cutoff=0.75)
    return f"Is '{headers[close[0]]}' meant? " if close else ""


def single_positions(matches: Matches, header: Sequence[str], source: Source) -> dict[str, int]:
    """Return each column's one position in `header`, and refuse `source` if `matches` has two."""
    for name, positions in matches.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(header[n]) for n in positions)
            are_alike = len({normalised(header[n]) for n in positions}) < len(positions)
            naming = f", or name the right one: {source.column_remedy(name)}" * (not are_alike)
            raise InputError(
                f"{source.locate()}: the columns {rivals} could each be the {name}. Rename "
                f"one{naming}."
            )
    return {name: positions[0] for name, positions in matches.items()}


def normalised(word: str) -> str:
    """Return `word` without case or separators, as in Post ID and postId.

    A hyphen that joins no word to another stays, as in -1, A- and 1-2.
    """
    return re.sub(
        r'[\s_"]|(?<=\w)-(?=[^\W\d])|(?<=[^\W\d])-(?=\d)', "", normalize("NFKC", word).casefold()
    )
