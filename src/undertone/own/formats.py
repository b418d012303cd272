"""Reads a file's rows as text. No type is guessed, so "None" stays a word and an id its digits."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from undertone.corpora.delimited import HEADER_WITHIN_LINES, possible_headers, records
from undertone.corpora.files import CorpusError, read_text

Rows = Iterator[tuple[int, list[str]]]
EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits


@dataclass(frozen=True)
class Candidate:
    """A row of a file that may be the table's header.

    Attributes:
        sheet: The workbook's sheet that it is on, or None in any other format.
        header: Its cells.
        rows: Reads the rows under it that are not empty, each with its number in the file.
    """

    sheet: str | None
    header: Sequence[str]
    rows: Callable[[], Rows]


def candidates(path: Path) -> Iterator[Candidate]:
    """Return the rows that may be the header of the file at `path`, whose suffix is its format."""
    match path.suffix.casefold():
        case ".xlsx" | ".xls" | ".ods":
            return _workbook(path)
        case ".jsonl":
            return _json_lines(path)
        case ".parquet":
            return _parquet(path)
    return _delimited(path)


def _delimited(path: Path) -> Iterator[Candidate]:
    lines = list(StringIO(read_text(path), newline=""))
    for number, separator, cells in possible_headers(lines):
        yield Candidate(None, cells, partial(records, lines, number, separator, str(path)))


def _workbook(path: Path) -> Iterator[Candidate]:
    try:
        book = CalamineWorkbook.from_path(path)
        grids = {n: book.get_sheet_by_name(n).to_python(False) for n in book.sheet_names}
    except CalamineError as error:
        raise CorpusError(path, f"it is damaged, or is no workbook ({error})") from error
    for name, grid in grids.items():
        for number, row in enumerate(grid[:HEADER_WITHIN_LINES], start=1):
            yield Candidate(name, list(map(cell_text, row)), partial(_numbered, grid, number))


def _json_lines(path: Path) -> Iterator[Candidate]:
    objects = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            objects.append(json.loads(line) if line.strip() else {})
        except json.JSONDecodeError as error:
            raise CorpusError(f"{path}, row {number}", f"this is no JSON ({error.msg})") from error
        if not isinstance(objects[-1], dict):
            raise CorpusError(f"{path}, row {number}", "each line must hold one JSON object")
    header = list(dict.fromkeys(key for each in objects for key in each))
    grid = [[each.get(key) for key in header] for each in objects]
    yield Candidate(None, header, partial(_numbered, grid, 0))


def _parquet(path: Path) -> Iterator[Candidate]:
    try:
        table = pq.read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise CorpusError(path, "it is damaged, or is no Parquet file") from error
    grid = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    yield Candidate(None, table.column_names, partial(_numbered, grid, 0))


def _numbered(grid: Sequence[Sequence[object]], skipped: int) -> Rows:
    for number, row in enumerate(islice(grid, skipped, None), start=skipped + 1):
        if any(cells := list(map(cell_text, row))):
            yield number, cells


def cell_text(value: object) -> str:
    """Return `value` as text. A float too large to be exact keeps its exponent, and so is no id."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < EXACT_BELOW else f"{value:E}"
    # JSON can hold half of an emoji, where a tweet was cut.
    return (
        re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", str(value))
        .replace("\r\n", "\n")
        .strip()
    )
