"""Reads tables in delimited text, as publishers and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import pandas as pd

from undertone.inputs.tables.text_files import CorpusError

SEPARATORS = "\t,;|"  # a header of one column takes the first, which text seldom holds
HEADER_WITHIN_LINES = 20
LONGEST_CELL = 2**26  # csv's own limit is passed by a scraped page


@dataclass(frozen=True)
class Sheet:
    """A table's cells as stripped text, in which "None" and "NA" are ordinary words.

    Attributes:
        where: How errors name the file.
        cells: The cells, indexed by the line on which their row starts.
    """

    where: str
    cells: pd.DataFrame

    def text(self, column: str) -> pd.Series:
        """Return the cells of `column`, and refuse the file if one is empty."""
        values = self.cells[column]
        self._reject(values == "", column, "some text")
        return values

    def code(self, column: str) -> pd.Series:
        """Return `column` as ids or codes. A spreadsheet's 1.0, 1,0 or 1E+00 is read as 1."""
        return self.text(column).str.replace(r"^(\d+)([.,]0+)?([eE]\+0+)?$", r"\1", regex=True)

    def coded(self, column: str, codes: Mapping[str, object]) -> pd.Series:
        """Return `column` translated by `codes`, whose keys are lower case. Others are refused."""
        values = self.code(column).str.casefold()
        self._reject(~values.isin(list(codes)), column, f"one of {', '.join(codes)}")
        return values.map(codes)

    def _reject(self, wrong: pd.Series, column: str, expected: str) -> None:
        if wrong.any():
            line = wrong.idxmax()
            found = self.cells.at[line, column]
            raise CorpusError(
                f"{self.where}, line {line}", f"column '{column}' has {found!r}, not {expected}"
            )


def read_sheet(text: str, where: object, columns: Sequence[str]) -> Sheet:
    """Read some columns of a delimited text, from under the first line that names them all.

    Args:
        text: The file's content, with tabs, commas, semicolons or bars between its cells.
        where: How errors name the file.
        columns: The wanted headers, in lower case and with _ for a space.

    Returns:
        The rows that are not empty.

    Raises:
        CorpusError: There is no such header or no row, or a row does not fit the header.
    """
    lines = list(io.StringIO(text, newline=""))
    header_line, separator, header = _find_header(lines, str(where), columns)
    positions = [header.index(column) for column in columns]
    width = max(position for position, name in enumerate(header) if name) + 1
    rows = {}
    for line, cells in records(lines, header_line, separator, str(where)):
        if len(cells) <= max(positions) or any(cells[width:]):
            problem = f"the row has {len(cells)} cells, and the header {width}"
            raise CorpusError(f"{where}, line {line}", problem)
        rows[line] = [cells[position] for position in positions]
    if not rows:
        raise CorpusError(where, "there is no row under the header")
    return Sheet(str(where), pd.DataFrame.from_dict(rows, orient="index", columns=list(columns)))


def possible_headers(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Split each of a file's first lines by each separator, as any of them may be the header.

    Args:
        lines: The file's lines.

    Yields:
        The number of the line on which the row ends, the separator, and the cells.
    """
    for start, separator in product(range(min(len(lines), HEADER_WITHIN_LINES)), SEPARATORS):
        near = lines[start : start + HEADER_WITHIN_LINES]
        reader = csv.reader(near, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(reader)]
            yield start + reader.line_num, separator, cells


def _find_header(
    lines: Sequence[str], where: str, columns: Sequence[str]
) -> tuple[int, str, list[str]]:
    fewest_missing = list(columns)
    for number, separator, cells in possible_headers(lines):
        names = ["_".join(cell.casefold().split()) for cell in cells]
        if missing := [column for column in columns if column not in names]:
            fewest_missing = min(fewest_missing, missing, key=len)
            continue
        for column in columns:
            if names.count(column) > 1:
                raise CorpusError(f"{where}, line {number}", f"two columns are named {column}")
        return number, separator, names
    raise CorpusError(where, f"no header names the columns {', '.join(fewest_missing)}")


def records(
    lines: Iterable[str], header_line: int, separator: str, where: str
) -> Iterator[tuple[int, list[str]]]:
    """Parse the rows under a header.

    Args:
        lines: The file's lines, which may be gone through several times.
        header_line: The number, from 1, of the line on which the header ends.
        separator: The character between cells.
        where: How errors name the file.

    Yields:
        The number of the line on which a row starts, and its stripped cells. Empty rows are
        skipped.

    Raises:
        CorpusError: A row is cut short, or has a stray quotation mark.
    """
    csv.field_size_limit(max(LONGEST_CELL, csv.field_size_limit()))
    literal = separator == "\t" and _has_a_row_on_each_line(lines, header_line, where)
    quoting: Any = csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
    body = islice(lines, header_line, None)
    reader = csv.reader(
        body, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = header_line + 1
    try:
        for row in reader:
            found = map(_unquoted, row) if literal else row
            cells = [cell.replace("\r\n", "\n").replace("\r", "\n").strip() for cell in found]
            if any(cells):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        problem = f"the row is cut short or has a stray quotation mark ({error})"
        raise CorpusError(f"{where}, line {line}", problem) from error


def _has_a_row_on_each_line(lines: Iterable[str], header_line: int, where: str) -> bool:
    """Detect a TSV file that quotes nothing, where a tweet's quotation mark must join no lines."""
    tabs = {line.count("\t") for line in islice(lines, header_line - 1, None) if line.strip()}
    if len(tabs) > 1 or tabs == {0}:
        return False
    rows = csv.reader(islice(lines, header_line, None), delimiter="\t", strict=True)
    try:
        joined = [n for n, row in enumerate(rows) if any("\n" in c or "\r" in c for c in row)]
    except csv.Error:
        return True
    if joined:
        problem = "a quotation mark may be part of this text, or join the next lines to it"
        raise CorpusError(f"{where}, line {header_line + 1 + joined[0]}", problem)
    return True


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
