"""Reads a published corpus's text, JSON, tables and archives, with errors that name the file."""

import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.delimited import BrokenRowError, possible_headers, records
from undertone.schema import Table

BUFFER_BYTES = 2**24


class CorpusError(InputError):
    """A corpus file is missing, cut short or not the one that was expected."""

    def __init__(self, where: object, problem: str) -> None:
        super().__init__(
            f"{where}: {problem}. Put the published file in its place, or delete it to have it "
            "downloaded; docs/corpora.md gives the addresses."
        )


def decode(content: bytes, where: object, encoding: str = "utf-8-sig") -> str:
    """Return `content` as text in `encoding`, or refuse it, naming `where` and the line."""
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CorpusError(f"{where}, line {line}", "the text is not UTF-8") from error


def read_text(path: Path) -> str:
    """Return the UTF-8 text of the file at `path`, without a byte-order mark."""
    try:
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise CorpusError(path, f"it cannot be read ({error.strerror})") from error


def parse_json(text: str, where: object) -> Any:
    """Return the value of the JSON `text`, or refuse it, naming `where` it is from."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise CorpusError(where, f"the JSON is broken or cut short ({error})") from error


def members(
    archive: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Read the wanted files, but no hidden one, from a zip file, a tar file or a folder."""
    try:
        for name, read in _entries(archive):
            path = PurePosixPath(name)
            if not path.name.startswith(".") and wanted(path):  # macOS adds ._* files
                yield path, read()
    except FileNotFoundError as error:
        raise CorpusError(archive, "there is no such file") from error
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise CorpusError(archive, "the archive is cut short or damaged, or is none") from error


def _entries(archive: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if archive.is_dir():
        for path in sorted(archive.rglob("*")):
            if path.is_file():
                yield path.relative_to(archive.parent).as_posix(), path.read_bytes
    elif archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                with zipped.open(name) as member:
                    yield name, member.read
    else:
        yield from _tar_entries(archive)


def _tar_entries(archive: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Decompress in long stretches: bzip2 is much slower when it alternates with small reads."""
    with tarfile.open(archive) as compressed:
        stream = io.BufferedReader(compressed.fileobj, BUFFER_BYTES)  # type: ignore[type-var]
        stream.seek(0)
        with tarfile.open(fileobj=stream, mode="r|") as tarred:
            for entry in tarred:
                if entry.isfile() and (file := tarred.extractfile(entry)):
                    yield entry.name, file.read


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

    `columns` are in lower case, with _ for a space. Empty rows are skipped.
    """
    lines = list(io.StringIO(text, newline=""))
    header_line, separator, header = _find_header(lines, str(where), columns)
    positions = [header.index(column) for column in columns]
    width = max(position for position, name in enumerate(header) if name) + 1
    try:
        found = list(records(lines, header_line, separator, str(where)))
    except BrokenRowError as error:
        raise CorpusError(error.where, error.problem) from error
    rows = {}
    for line, cells in found:
        if len(cells) <= max(positions) or any(cells[width:]):
            problem = f"the row has {len(cells)} cells, and the header {width}"
            raise CorpusError(f"{where}, line {line}", problem)
        rows[line] = [cells[position] for position in positions]
    if not rows:
        raise CorpusError(where, "there is no row under the header")
    return Sheet(str(where), pd.DataFrame.from_dict(rows, orient="index", columns=list(columns)))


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


@dataclass(frozen=True)
class Corpus:
    """A public corpus, which its paper's `corpora.py` declares under its name in capitals.

    Attributes:
        table: The declaration of the table that it is read into.
        reader: Takes the corpus's files, in the order of `SOURCES`, and returns that table.
        published: Pandas queries, each with the number of rows that it selects in the whole corpus.
    """

    table: Table
    reader: Callable[..., pd.DataFrame]
    published: Mapping[str, int]

    def read(self, paths: Sequence[Path], verify: bool) -> pd.DataFrame:
        """Read the corpus, and check it against its published counts.

        Only counting can show that a file was cut between two rows, or swapped with a similar one.
        """
        frame = self.reader(*paths)
        for query, expected in self.published.items() if verify else ():
            if (found := len(frame.query(query))) != expected:
                raise InputError(
                    f"{', '.join(map(str, paths))}: {found:,} rows have {query}, where the "
                    f"published corpus has {expected:,}. A file is cut short or is the wrong one: "
                    "replace it, or delete it to have it downloaded. To use a changed corpus on "
                    "purpose, set verify_corpora=false."
                )
        return frame
