"""Text, JSON and archives, with errors that say which file is at fault."""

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
    """A corpus file is missing, cut short or not the one that was expected."""

    def __init__(self, where: object, problem: str) -> None:
        self.fault = f"{where}: {problem}"
        super().__init__(
            f"{self.fault}. Put the published file in its place, or delete it to have it "
            "downloaded; docs/corpora.md gives the addresses."
        )


def decode(content: bytes, where: object, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CorpusError(f"{where}, line {line}", "the text is not UTF-8") from error


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise CorpusError(path, f"it cannot be read ({error.strerror})") from error


def parse_json(text: str, where: object) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise CorpusError(where, f"the JSON is broken or cut short ({error})") from error


def members(
    archive: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The wanted files of a zip, a tar or an unpacked folder, in one pass and without unpacking."""
    try:
        for name, read in _entries(archive):
            path = PurePosixPath(name)
            if not path.name.startswith(".") and wanted(path):  # macOS adds ._* twins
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
