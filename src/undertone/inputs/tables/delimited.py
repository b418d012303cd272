"""Parses delimited text, as publishers and spreadsheets save it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product
from typing import Any

from undertone.errors import InputError

SEPARATORS = "\t,;|"  # a header of one column takes the first, which text seldom holds
HEADER_WITHIN_LINES = 20
LONE_RETURN = "\ufdd0"  # a noncharacter, which carries one past the csv module
LONGEST_CELL = 2**26  # csv's own limit is passed by a scraped page


class BrokenRowError(InputError):
    """A row cannot be parsed. The message has no remedy, which depends on whose file it is."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")
        self.where, self.problem = where, problem


def possible_headers(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Split each of a file's first lines by each separator, as any of them may be the header.

    Each comes as the number of the line on which it ends, the separator, and the cells.
    """
    for start, separator in product(range(min(len(lines), HEADER_WITHIN_LINES)), SEPARATORS):
        near = lines[start : start + HEADER_WITHIN_LINES]
        reader = csv.reader(near, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(reader)]
            yield start + reader.line_num, separator, cells


def records(
    lines: Iterable[str], header_line: int, separator: str, where: str
) -> Iterator[tuple[int, list[str]]]:
    """Parse the rows that are not empty, each as the line on which it starts and its cells.

    The header ends on `header_line`, counted from 1. `lines` may be gone through several times.
    """
    csv.field_size_limit(max(LONGEST_CELL, csv.field_size_limit()))
    literal = separator == "\t" and _has_a_row_on_each_line(lines, header_line, where)
    quoting: Any = csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
    body = _body(lines, header_line, separator)
    reader = csv.reader(
        body, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = header_line + 1
    try:
        for row in reader:
            found = map(_unquoted, row) if literal else row
            whole = (cell.replace(LONE_RETURN, "\r").replace("\r\n", "\n") for cell in found)
            cells = [cell.replace("\r", "\n").strip() for cell in whole]
            if any(cells):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        problem = f"the row is cut short or has a stray quotation mark ({error})"
        raise BrokenRowError(f"{where}, line {line}", problem) from error


def _body(lines: Iterable[str], header_line: int, separator: str) -> Iterator[str]:
    """Yield the lines under the header, without breaking a row at a text's lone carriage return.

    pandas leaves such a text unquoted. Where the header ends in a line feed, a carriage return ends
    a row only if the rows on both sides of it are whole.
    """
    rest = islice(lines, header_line - 1, None)
    header, parts = next(rest), []
    gaps = header.count(separator)
    for line in rest:
        parts.append(line)
        if line.endswith("\r") and header.endswith("\n"):
            continue
        if parts[1:] and any(part.strip() and part.count(separator) < gaps for part in parts):
            parts = [LONE_RETURN.join(part.removesuffix("\r") for part in parts)]
        yield from parts
        parts = []
    yield from parts


def _has_a_row_on_each_line(lines: Iterable[str], header_line: int, where: str) -> bool:
    """Detect a TSV file that quotes nothing, where a tweet's quotation mark must join no lines."""
    body = chain(islice(lines, header_line - 1, header_line), _body(lines, header_line, "\t"))
    tabs = {line.count("\t") for line in body if line.strip()}
    if len(tabs) > 1 or tabs == {0}:
        return False
    rows = csv.reader(_body(lines, header_line, "\t"), delimiter="\t", strict=True)
    try:
        joined = [n for n, row in enumerate(rows) if any("\n" in c or "\r" in c for c in row)]
    except csv.Error:
        return True
    if joined:
        problem = "a quotation mark may be part of this text, or join the next lines to it"
        raise BrokenRowError(f"{where}, line {header_line + 1 + joined[0]}", problem)
    return True


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
