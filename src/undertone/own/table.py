"""A user's table under our column names, with errors that give the row, column and remedy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn, Self

import pandas as pd

from undertone.corpora.files import CorpusError
from undertone.errors import InputError
from undertone.own.columns import Column as Column
from undertone.own.columns import (
    Matches,
    match_columns,
    missing_columns,
    normalised,
    single_positions,
)
from undertone.own.formats import Candidate, candidates
from undertone.own.sources import UNLABELLED as UNLABELLED
from undertone.own.sources import OwnFile, Source

MAX_BYTES = 500 * 2**20
MAX_CHARACTERS = 20_000
TEXT = Column("text tweet post tweet_text full_text", "body content comment sentence", True)


@dataclass(frozen=True)
class OwnTable:
    """A user's table under our column names, whose methods read a column and check it.

    A method that finds a bad cell raises an `InputError` that gives its row and column.

    Attributes:
        file: The file or data frame that it came from.
        cells: The cells as text, indexed by their row in the file, or their position in the frame.
        headers: The user's header for each of our columns.
        other_headers: The user's headers that are none of our columns.
    """

    file: Source
    cells: pd.DataFrame
    headers: Mapping[str, str]
    other_headers: Sequence[str]

    @classmethod
    def of(
        cls, file: Source, cells: pd.DataFrame, header: Sequence[str], positions: Mapping[str, int]
    ) -> Self:
        """Return the table of `file` whose `cells` are from these `positions` of `header`."""
        headers = {name: header[n] for name, n in positions.items()}
        return cls(file, cells, headers, [each for each in header if each not in headers.values()])

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str, may_be_empty: bool = False) -> pd.Series:
        """Return `column` as text. Long cells are refused, and empty ones unless `may_be_empty`."""
        values = self.optional(column).fillna("")
        if not may_be_empty:
            self.reject(values == "", column, "is empty", "Fill it in, or delete the row.")
        too_long = values.str.len() > MAX_CHARACTERS
        self.reject(too_long, column, f"is over {MAX_CHARACTERS:,} characters", "Shorten it.")
        return values

    def optional(self, column: str) -> pd.Series:
        """Return `column` as text, which is null where the cell is empty or the column absent."""
        values = self.cells.get(column, pd.Series("", self.cells.index, dtype="str"))
        return values.where(values != "")

    def ids(self, column: str) -> pd.Series:
        """Return `column` as ids, null where empty. One that a spreadsheet rounded is refused."""
        values = _without_decimals(self.optional(column))
        self.reject(
            values.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+"),
            column,
            "is an id that was rounded as a number",
            "Export the ids again, as text.",
        )
        return values

    def key(self, column: str) -> pd.Series:
        """Return `column` as ids, each of which must be present and distinct."""
        self.text(column)
        ids = self.ids(column)
        self.reject(ids.duplicated(), column, "repeats an id", "Give each row an id of its own.")
        return ids

    def numbers(self, column: str) -> pd.Series:
        """Return `column` as finite floats, NaN where empty. A decimal comma is accepted."""
        given = self.optional(column)
        numbers = pd.to_numeric(given.str.replace(",", "."), errors="coerce").astype(float)
        wrong = given.notna() & ~(numbers.abs() < float("inf"))
        self.reject(wrong, column, "is no number", "Correct it, or leave it empty.")
        return numbers

    def labels(self, column: str, spellings: Mapping[str, str]) -> pd.Series:
        """Read a column of labels, whatever their case and spacing.

        Args:
            column: Our name for the column.
            spellings: Each label, with its spellings separated by spaces. For a file, own.labels
                adds to them. Any other spelling is refused.

        Returns:
            Each row's label. It is null where the cell is empty, or is mapped to no label.
        """
        known = {
            normalised(word): label for label, words in spellings.items() for word in words.split()
        }
        stated = {normalised(word): normalised(meant) for word, meant in self.file.labels.items()}
        given = self._spelt(column)
        meant = given.replace(stated)
        unknown = given.notna() & ~meant.isin(list(known)) & ~self.waived(column)
        if unknown.any():
            remedy = self.file.label_remedy(given[unknown].iloc[0], next(iter(spellings)))
            self.reject(unknown, column, f"is none of {', '.join(spellings)}", remedy)
        return meant.map(known).astype("str")

    def waived(self, column: str) -> pd.Series:
        """Return which cells of `column` have a spelling that own.labels maps to no label."""
        words = [
            word for word, meant in self.file.labels.items() if normalised(meant) == UNLABELLED
        ]
        return self._spelt(column).isin(list(map(normalised, words)))

    def _spelt(self, column: str) -> pd.Series:
        values = _without_decimals(self.optional(column))
        return values.map({value: normalised(value) for value in values.dropna().unique()})

    def reject(self, wrong: pd.Series, column: str, problem: str, remedy: str) -> None:
        """Refuse the table if any cell is wrong, quoting the first and counting the others.

        Args:
            wrong: Whether each row's cell is wrong.
            column: Our name for the column.
            problem: What is wrong, as it follows the quoted cell, such as "is no number".
            remedy: A sentence that says what to do.
        """
        if wrong.any():
            row, others = wrong.idxmax(), int(wrong.sum()) - 1
            cell = self.cells.at[row, column]
            shown = f"{cell[:60]!r} " if cell else "the cell "
            more = f" ({others:,} more rows are like it)" if others else ""
            raise InputError(
                f"{self.file.locate(row)}, column '{self.headers[column]}': {shown}{problem}"
                f"{more}. {remedy}"
            )

    def note_rows(self, rows: pd.Series, what: str) -> None:
        """Note how many of the flags `rows` are set, if any is, under the description `what`."""
        if count := int(rows.sum()):
            self.file.note(f"{what}: {count:,} of {len(rows):,}.")

    def refuse(self, problem: str) -> NoReturn:
        """Raise an `InputError` that names the table, and gives the `problem` and its remedy."""
        raise InputError(f"{self.file.locate()}: {problem}")


def read_own(file: OwnFile, columns: Mapping[str, Column], max_rows: int) -> OwnTable:
    """Find the header of a user's file, and read the wanted columns under it.

    Args:
        file: The file, with what the settings say of its headers.
        columns: Our name for each wanted column, with the headers that it may have.
        max_rows: The most rows that are accepted.

    Returns:
        The rows that are not empty, indexed by their number in the file.

    Raises:
        InputError: The file cannot be read, has no rows or too many, lacks a required column, has
            two that could be the same one, or has a row that does not fit its header.
    """
    if stray := set(file.columns) - set(columns):
        raise InputError(
            f"own.columns.{file.name} maps {', '.join(sorted(stray))}. Its keys are our names "
            f"({', '.join(columns)}), and its values are your headers."
        )
    check_size(file.path)
    try:
        found, positions = _find_header(file, columns)
        rows = dict(islice(found.rows(), max_rows + 1))
    except CorpusError as error:
        raise InputError(
            f"{error.fault}. Save it again as CSV in UTF-8, or as an Excel workbook."
        ) from None
    if not 0 < len(rows) <= max_rows:
        problem = (
            f"over {max_rows:,} rows. Split it" if rows else "no row under the header. Add some"
        )
        raise InputError(f"{file.path} has {problem}.")
    width = max(n for n, name in enumerate(found.header) if normalised(name)) + 1
    last_used = max(positions.values())
    for number, cells in rows.items():
        if any(cells[width:]):
            raise InputError(
                f"{file.path}, row {number}: it has more cells than the header. Put a text that "
                "holds the separator in double quotes, or save the table as an Excel workbook."
            )
        if len(cells) <= last_used:
            raise InputError(
                f"{file.path}, row {number}: it has fewer cells than the header. Put a text that "
                "holds a line break in double quotes, and keep the separators of empty cells."
            )
    picked = {name: [cells[n] for cells in rows.values()] for name, n in positions.items()}
    table = OwnTable.of(
        file, pd.DataFrame(picked, list(rows), dtype="str"), found.header, positions
    )
    _note_columns(file, table)
    return table


def _note_columns(file: OwnFile, table: OwnTable) -> None:
    taken = ", ".join(f"'{header}' as {ours}" for ours, header in table.headers.items())
    rows = f"{len(table.cells):,} row{'s' * (len(table.cells) > 1)}"
    file.note(f"own.{file.name} has {rows}. Columns read: {taken}.")
    if ignored := [f"'{header[:30]}'" for header in table.other_headers if header]:
        more = f" and {len(ignored) - 20:,} more" * (len(ignored) > 20)
        file.note(f"Columns ignored: {', '.join(ignored[:20])}{more}.")


def check_size(path: Path) -> None:
    """Refuse the file at `path` if it is over 500 MB, before it is read into memory."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB. Split it, or take a part.")


def _find_header(file: OwnFile, columns: Mapping[str, Column]) -> tuple[Candidate, dict[str, int]]:
    needed = missing_columns({}, columns, file.columns)
    headers: dict[str | None, tuple[Candidate, Matches]] = {}
    nearest: tuple[int, int, Sequence[str], list[str]] = (-1, 0, [], needed)
    for candidate in candidates(file.path):
        matches = match_columns(candidate.header, columns, file.columns)
        if missing := missing_columns(matches, columns, file.columns):
            rank = len(matches), len(candidate.header), candidate.header, missing
            nearest = max(nearest, rank, key=lambda each: each[:2])
        else:
            headers.setdefault(candidate.sheet, (candidate, matches))
    if len(headers) > 1:
        sheets = " and ".join(map(str, headers))
        raise InputError(f"{file.path}: the sheets {sheets} each hold such a table. Keep one.")
    if not headers:
        *_, header, missing = nearest
        seen = ", ".join(name[:30] for name in header[:20]) or "empty"
        raise InputError(
            f"{file.path} has no column for {', '.join(missing)}. Its header seems to be: {seen}. "
            f"Name yours: {file.column_remedy(missing[0])}."
        )
    ((found, matches),) = headers.values()
    return found, single_positions(matches, found.header, file)


def _without_decimals(values: pd.Series) -> pd.Series:
    return values.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
