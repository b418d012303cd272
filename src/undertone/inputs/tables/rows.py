"""Gathers the rows that a format's reader yields, through the user's filter and within limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NoReturn

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.cells import cell_text, marked_text
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.streams import check_size

ROWS_AT_A_TIME = 20_000  # held as Python's objects, which take several times the text's memory
# A row's number in the file, and its values under their normalised headers.
Row = tuple[int, Mapping[str, object]]


@dataclass(frozen=True)
class Candidate:
    """A row of a file that may be the table's header.

    Attributes:
        sheet: The workbook's sheet that it is on, or None in any other format.
        header: Its cells.
        read: Reads the columns at some positions of the header, as `gather` returns them.
    """

    sheet: str | None
    header: Sequence[str]
    read: Callable[[Sequence[int]], pd.DataFrame]


def gather(rows: Iterable[Row], file: OwnFile, max_rows: int) -> pd.DataFrame:
    """Keep the rows that pass the file's filter, and stop as soon as they are too many or large.

    The cells are text under their normalised headers, indexed by their row's number.
    """
    kept = _filtered(rows, file) if file.filter else iter(rows)
    parts: list[pd.DataFrame] = []
    count = size = 0
    while True:
        part = {}
        for number, row in islice(kept, min(ROWS_AT_A_TIME, max_rows + 1 - count)):
            part[number] = cells = {name: marked_text(value) for name, value in row.items()}
            size += sum(map(len, cells.values()))
            check_size(file, size, file.size_remedy)
        if (count := count + len(part)) > max_rows:
            refuse_rows(file, max_rows)
        if not part:
            return pd.concat(parts).fillna("") if parts else pd.DataFrame()
        parts.append(pd.DataFrame(list(part.values()), list(part), dtype="str"))


def refuse_rows(file: OwnFile, max_rows: int) -> NoReturn:
    """Raise the error for a `file` with more than `max_rows` rows."""
    which = " that own.filter keeps" * bool(file.filter)
    raise InputError(f"{file.path} has over {max_rows:,} rows{which}. {file.size_remedy}")


def filter_positions(file: OwnFile, header: Sequence[str]) -> list[int]:
    """Return the one position in `header` of each column that the filter of `file` names."""
    names = list(map(normalised, header))
    for name in file.filter:
        if (count := names.count(normalised(name))) != 1:
            raise InputError(
                f"own.filter.{file.name} names '{name}', and {file.path} has {count or 'no'} "
                f"columns of that name. Use one of: {listed(header, 80)}."
            )
    return [names.index(normalised(name)) for name in file.filter]


def listed(header: Sequence[str], most: int = 20) -> str:
    """Return the names of `header` as a message shows them. Of a long one it gives both ends."""
    names = [name[:30] for name in header]
    if len(names) > most:
        names[most // 2 : -(most // 2)] = [f"({len(names) - most // 2 * 2:,} more)"]
    return ", ".join(names)


def _filtered(rows: Iterable[Row], file: OwnFile) -> Iterator[Row]:
    allowed = [
        (normalised(header), {value.casefold() for value in values})
        for header, values in file.filter.items()
    ]
    seen = kept = 0
    for number, row in rows:
        seen += 1
        if all(cell_text(row.get(name)).casefold() in values for name, values in allowed):
            kept += 1
            yield number, row
    file.note(f"own.filter keeps {kept:,} of its {seen:,} rows.")
