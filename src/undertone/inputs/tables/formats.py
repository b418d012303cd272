"""Finds the rows that may be a file's header, and reads the wanted columns under one of them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice, takewhile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undertone.errors import InputError
from undertone.inputs.tables.cells import cell_text
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.delimited import HEADER_WITHIN_LINES, possible_headers, records
from undertone.inputs.tables.json_tables import json_candidates
from undertone.inputs.tables.rows import Candidate, Row, gather, refuse_rows
from undertone.inputs.tables.sources import JSON_SUFFIXES, WORKBOOK_SUFFIXES, OwnFile
from undertone.inputs.tables.streams import Lines, check_size, refuse_encoding
from undertone.inputs.tables.workbooks import open_sheets, sheet_rows

Grid = Iterable[tuple[int, list[str]]]  # each row's number in the file, and its cells


def candidates(file: OwnFile, wanted: Collection[str], max_rows: int) -> Iterator[Candidate]:
    """Open a file in the format that its suffix names, and find the rows that may be its header."""
    if file.format in JSON_SUFFIXES:
        return json_candidates(file, wanted, max_rows)
    if file.format in WORKBOOK_SUFFIXES:
        return _workbook(file, max_rows)
    return _parquet(file, max_rows) if file.format == ".parquet" else _delimited(file, max_rows)


def _delimited(file: OwnFile, max_rows: int) -> Iterator[Candidate]:
    if not file.filter:
        check_size(file, file.path.stat().st_size, file.size_remedy)
    lines = Lines(file)
    for number, separator, header in possible_headers(list(islice(lines, 2 * HEADER_WITHIN_LINES))):
        grid = records(lines, number, separator, str(file.path))
        yield Candidate(None, header, _reader(file, max_rows, partial(_picked, grid, header)))


def _workbook(file: OwnFile, max_rows: int) -> Iterator[Candidate]:
    for sheet in open_sheets(file):
        for top, header in takewhile(lambda row: row[0] <= HEADER_WITHIN_LINES, sheet_rows(sheet)):
            grid = _under(sheet_rows(sheet), top, header, file)
            rows = partial(_picked, grid, header)
            yield Candidate(sheet.name, header, _reader(file, max_rows, rows))


def _under(grid: Grid, top: int, header: Sequence[str], file: OwnFile) -> Grid:
    """Yield a sheet's rows below row `top`, without those that are filled only beside the table."""
    width, beside = _width(header), []
    for number, cells in dropwhile(lambda row: row[0] <= top, grid):
        if any(cells[:width]):
            yield number, cells
        else:
            beside.append(number)
    if beside:
        file.note(
            f"Rows ignored, as they are filled only beside the table: {len(beside):,}, from row "
            f"{beside[0]:,}."
        )


def _picked(
    grid: Grid, header: Sequence[str], file: OwnFile, positions: Sequence[int]
) -> Iterator[Row]:
    width, last = _width(header), max(positions)
    names = {normalised(header[n]): n for n in positions}
    for number, cells in grid:
        if any(cells[width:]):
            raise InputError(
                f"{file.locate(number)}: it has more cells than the header. Give each column a "
                "header, and in a text file put a text that holds the separator in double quotes."
            )
        if len(cells) <= last:
            raise InputError(
                f"{file.locate(number)}: it has fewer cells than the header. Put a text that "
                "holds a line break in double quotes, and keep the separators of empty cells."
            )
        yield number, {name: cells[n] for name, n in names.items()}


def _width(header: Sequence[str]) -> int:
    return max(n for n, name in enumerate(header) if normalised(name)) + 1


def _parquet(file: OwnFile, max_rows: int) -> Iterator[Candidate]:
    try:
        stored = pq.ParquetFile(file.path)
    except (pa.ArrowException, OSError):
        raise _damaged(file) from None
    if stored.metadata.num_rows > max_rows and not file.filter:
        refuse_rows(file, max_rows)
    header = _flat(stored.schema_arrow.empty_table()).column_names
    yield Candidate(None, header, _reader(file, max_rows, partial(_parquet_rows, stored, header)))


def _parquet_rows(
    stored: pq.ParquetFile, header: Sequence[str], file: OwnFile, positions: Sequence[int]
) -> Iterator[Row]:
    headers = list(dict.fromkeys(header[n] for n in positions))
    names, number, empty = list(map(normalised, headers)), 0, 0
    try:
        for batch in stored.iter_batches(batch_size=4096, columns=headers):
            table = _flat(pa.Table.from_batches([batch]))
            for values in zip(*(table[name].to_pylist() for name in headers), strict=True):
                number += 1
                cells = [_decoded(value, file, number) for value in values]
                if any(cells):
                    yield number, dict(zip(names, cells, strict=True))
                else:
                    empty += 1
    except (pa.ArrowException, OSError):
        raise _damaged(file) from None
    if empty:
        file.note(f"Rows ignored, as they are empty in each column that is read: {empty:,}.")


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _decoded(value: object, file: OwnFile, row: int) -> str:
    try:
        encoding = file.encoding or "utf-8"
        return cell_text(value.decode(encoding) if isinstance(value, bytes) else value)
    except UnicodeError:
        refuse_encoding(file, file.locate(row))


def _damaged(file: OwnFile) -> InputError:
    return InputError(f"{file.path}: it is damaged, or is no Parquet file. Save it again.")


def _reader(
    file: OwnFile, max_rows: int, rows: Callable[[OwnFile, Sequence[int]], Iterable[Row]]
) -> Callable[[Sequence[int]], pd.DataFrame]:
    return lambda positions: gather(rows(file, positions), file, max_rows)
