"""Reads text, JSON and archives, with errors that name the file."""

import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from undertone.errors import InputError

BUFFER_BYTES = 2**24


class CorpusError(InputError):
    """A corpus file is missing, cut short or not the one that was expected.

    Args:
        where: The file, and the line if it is known.
        problem: What is wrong with it.

    Attributes:
        fault: The message without its remedy, for a caller whose file is no corpus.
    """

    def __init__(self, where: object, problem: str) -> None:
        self.fault = f"{where}: {problem}"
        super().__init__(
            f"{self.fault}. Put the published file in its place, or delete it to have it "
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
    """Read files from an archive, in one pass and without unpacking it.

    Args:
        archive: A zip file, a tar file, or the folder that one was unpacked to.
        wanted: Says from a file's path in the archive whether to read it.

    Yields:
        Each wanted file's path and content. Hidden files are skipped.

    Raises:
        CorpusError: The archive is missing or damaged.
    """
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
