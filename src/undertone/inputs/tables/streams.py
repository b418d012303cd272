"""Opens a user's file as text, which is decompressed as it is read."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import StringIO, TextIOWrapper
from pathlib import Path
from typing import Any, NoReturn

from undertone.errors import InputError
from undertone.inputs.tables.sources import OwnFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BYTES = 500 * 2**20
MAX_LINE = 2**26  # characters
# Pushshift's dumps have a window of 2 GiB, which a decoder refuses unless it is told to allow it.
LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(zstd.open, options=LONG_WINDOW),
}


@dataclass(frozen=True)
class Lines:
    """A file's lines with their ends. Each pass reads the file again, and holds one line at a time.

    Attributes:
        file: The user's file.
        longest: The most characters that a line may have.
    """

    file: OwnFile
    longest: int = MAX_LINE

    def __iter__(self) -> Iterator[str]:
        file, number = self.file, 0
        opener = OPENERS.get(file.path.suffix.casefold(), partial(Path.open, mode="rb"))
        try:
            with TextIOWrapper(opener(file.path), file.encoding or "utf-8", newline="") as stream:
                while line := stream.readline(self.longest + 1):
                    number += 1
                    if len(line) > self.longest:
                        raise InputError(
                            f"{file.path}, line {number}: it is over {self.longest // 2**20} MB. "
                            "Save the table with a row on each line."
                        )
                    yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            refuse_encoding(file, f"{file.path}, line {number + 1}")
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            raise InputError(
                f"{file.path} is cut short or damaged, or cannot be opened ({error}). Download or "
                "save it again."
            ) from None


def whole_text(file: OwnFile) -> str:
    """Return all the text of `file`, which is refused as soon as it expands past 500 MB."""
    check_size(file, file.path.stat().st_size)
    text = StringIO(newline="")
    for line in Lines(file, longest=MAX_BYTES):
        text.write(line)
        check_size(file, text.tell())
    return text.getvalue()


def check_size(file: OwnFile, size: int, remedy: str = "Split it, or take a part.") -> None:
    """Refuse `file` with the `remedy` if the `size` of what is to be held of it is over 500 MB."""
    if size > MAX_BYTES:
        raise InputError(f"{file.path} holds over {MAX_BYTES // 2**20} MB. {remedy}")


def refuse_encoding(file: OwnFile, where: str) -> NoReturn:
    """Raise the error for bytes of `file`, at the place `where`, that are not in its encoding."""
    raise InputError(
        f"{where}: the text is not {file.encoding or 'UTF-8'}. Save it again in UTF-8, or state "
        f"its encoding, as in {file.setting('encoding', 'cp1252')}. On Windows, Excel's CSV is "
        "often cp1252, and its Unicode Text is utf-16."
    ) from None
