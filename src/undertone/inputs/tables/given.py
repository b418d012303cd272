"""A user's table before it is read, whose other columns may confirm a reading or refute it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.cells import cell_text
from undertone.inputs.tables.columns import Column, Layout, normalised
from undertone.inputs.tables.files import note_ignored, read_own
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import WHOLE_NUMBER, OwnTable

LIKE_AN_ID = re.compile(
    r"(^|[\W_])(?i:[gu]?u?ids?|idx|index|item|key)$|[a-z]I[dD]$|^(Unnamed: \d+)?$"
)


@dataclass(frozen=True)
class GivenFile:
    """The user's `file`, of up to `max_rows` rows."""

    file: OwnFile
    max_rows: int
    index = None

    def read(self, layouts: Layout | Sequence[Layout]) -> OwnTable:
        """Return its columns in the first of `layouts` that it fits."""
        return read_own(self.file, layouts, self.max_rows)

    def cells(self, headers: Sequence[str]) -> pd.DataFrame:
        """Return the columns under `headers` as text, but for any that is too large to hold."""
        headers = _distinct(headers)
        with suppress(InputError):
            return self._cells(headers) if headers else pd.DataFrame()
        columns = {}
        for header in headers:
            with suppress(InputError):
                columns[header] = self._cells([header])[header]
        return pd.DataFrame(columns)

    def _cells(self, headers: list[str]) -> pd.DataFrame:
        stated = replace(self.file, columns={header: header for header in headers}, notes=[])
        return read_own(stated, dict.fromkeys(headers, Column("")), self.max_rows).cells


@dataclass(frozen=True)
class GivenFrame:
    """The user's data `frame`, of up to `max_rows` rows, in the argument `name`.

    Attributes:
        index: Its index as text, unless that is known to be a column, or to mean nothing.
    """

    frame: pd.DataFrame
    name: str
    max_rows: int
    index: pd.Series | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str, max_rows: int) -> "GivenFrame":
        """Return the `frame` of up to `max_rows` rows in `name`, with a named index as columns."""
        if not isinstance(frame, pd.DataFrame):
            return cls(frame, name, max_rows)  # reading it says what is wrong
        names = [each for each in frame.index.names if isinstance(each, str)]
        levels = {each: frame.index.get_level_values(each) for each in names if each not in frame}
        index = None
        if frame.index.nlevels == 1 and not any(map(LIKE_AN_ID.search, names)):
            labels = frame.index if frame.index.dtype.kind == "i" else map(cell_text, frame.index)
            index = pd.Series(labels).astype("str")
        return cls(
            frame.assign(**levels).rename_axis([None] * frame.index.nlevels), name, max_rows, index
        )

    def read(self, layouts: Layout | Sequence[Layout]) -> OwnTable:
        """Return its columns in the first of `layouts` that it fits."""
        return read_frame(self.frame, self.name, layouts, self.max_rows)

    def cells(self, headers: Sequence[str]) -> pd.DataFrame:
        """Return the columns under `headers` as text."""
        if not (headers := _distinct(headers)):
            return pd.DataFrame()
        plain = [f"c{number}" for number in range(len(headers))]
        frame = self.frame.rename(columns=str)[headers].set_axis(plain, axis="columns")
        table = read_frame(frame, self.name, {name: Column(name) for name in plain}, self.max_rows)
        return table.cells.set_axis(headers, axis="columns")


Given = GivenFile | GivenFrame


def other_cells(given: Given, table: OwnTable, headers: Sequence[str]) -> pd.DataFrame:
    """Return the cells of `given` under `headers`, for the rows of `table`. 1.0 is read as 1."""
    cells = given.cells(headers).reindex(table.cells.index).fillna("")
    return pd.DataFrame(
        {name: each.str.replace(WHOLE_NUMBER, r"\1", regex=True) for name, each in cells.items()},
        cells.index,
    )


def note_use(table: OwnTable, headers: Collection[str], purpose: str) -> None:
    """Note the `purpose` of further `headers` of a file's `table`, which are not ignored."""
    if isinstance(table.file, OwnFile) and headers:
        table.file.note(f"Columns also read, {purpose}: {', '.join(map(repr, headers))}.")
        note_ignored(table.file, [each for each in table.other_headers if each not in headers])


def _distinct(headers: Sequence[str]) -> list[str]:
    counts = Counter(map(normalised, headers))
    return [header for header in headers if header and counts[normalised(header)] == 1]
