"""Opens the sheets of an Excel or OpenDocument workbook."""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from undertone.errors import InputError
from undertone.inputs.tables.cells import cell_text
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.streams import check_size

MAX_CELLS = 50_000_000  # calamine holds each cell of a sheet's range, empty or not, in 32 bytes
SHEET_PARTS = re.compile(r"xl/worksheets/[^/]+\.xml|content\.xml")
# Calamine's Python binding reads a formula's error as an empty cell. Without these marks, of Excel
# and of LibreOffice, the cell is read as the text that it shows, such as #REF!.
ERROR_MARKS = {
    rb'(<(?:\w+:)?c [^<>]*?\bt=")e"': rb'\1str"',
    rb'office:value-type=[^<>]* calcext:value-type="error"': b'office:value-type="string"',
}


def open_sheets(file: OwnFile) -> list[CalamineSheet]:
    """Return the sheets of `file`, which is refused first if it would expand too far."""
    check_size(file, file.path.stat().st_size)
    try:
        if is_zipfile(file.path) and file.format != ".xls":
            book = CalamineWorkbook.from_filelike(_with_errors_as_text(file))
        else:
            book = CalamineWorkbook.from_path(file.path)
            file.note("A formula's error is read as an empty cell. Save it as .xlsx to find any.")
        return [book.get_sheet_by_name(name) for name in book.sheet_names]
    except (CalamineError, BadZipFile, zlib.error, OSError) as error:
        raise InputError(
            f"{file.path}: it is damaged, or is no workbook ({error}). Save it again, as an Excel "
            "workbook without a password or as CSV."
        ) from None


def sheet_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the cells of each row of `sheet` that is not empty."""
    for number, row in enumerate(sheet.iter_rows() if sheet.end else [], start=1):
        if row.count("") < len(row) and any(cells := list(map(cell_text, row))):
            yield number, cells


def _with_errors_as_text(file: OwnFile) -> BytesIO:
    with ZipFile(file.path) as book, ZipFile(content := BytesIO(), "w") as copy:
        expanded = sum(part.file_size for part in book.infolist())
        check_size(file, expanded, "That is its size when expanded. Save the table as CSV.")
        for name in book.namelist():
            part = book.read(name)
            if SHEET_PARTS.fullmatch(name):
                _check_range(file, part)
                for mark, replacement in ERROR_MARKS.items():
                    part = re.sub(mark, replacement, part)
            copy.writestr(name, part)
    content.seek(0)
    return content


def _check_range(file: OwnFile, sheet: bytes) -> None:
    """Refuse a sheet whose filled cells span too much, as one stray cell can make them."""
    columns, last_row = {b"A"}, b"1"
    for cell in re.finditer(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^<>]*(?<!/)>', sheet):
        column, last_row = cell.groups()
        columns.add(column)
    last_column = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(last_column[::-1]))
    if width * int(last_row) > MAX_CELLS:
        raise InputError(
            f"{file.path}: a sheet reaches column {last_column.decode()} and row {int(last_row):,}"
            f", which is over {MAX_CELLS:,} cells. Delete any stray cell, or save the table as CSV."
        )
