"""Writing a file whole or not at all, and telling whether it has changed."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file whole or not at all, through a temporary path that no other writer gets."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def file_hash(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


log = logging.getLogger(__name__)

KEPT = "kept"  # in a run's folder
CHECKSUMS = "checksums.json"


def numbered(path: Path) -> Iterator[Path]:
    """Yield `path`, and then the same with _2, _3 and so on before its suffix."""
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in count(2))


def set_aside(path: Path, run: Path, name: Path) -> Path:
    """Move a file or a folder to `name` in a run's kept/, with a number if that is taken."""
    free = next(place for place in numbered(run / KEPT / name) if not place.exists())
    free.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(path, free))


@contextmanager
def rewriting(folder: Path, run: Path) -> Iterator[Callable[[Path], None]]:
    """Write into a folder that people also keep files in, and lose none of theirs.

    The folder's checksums tell which files were written this way, and are unchanged. Any other that
    is replaced, unless it is hidden, goes to the run's kept/. The function that is yielded deletes
    a file, unless a person has made or changed it.
    """
    listing = folder / CHECKSUMS
    known = json.loads(listing.read_bytes()) if listing.exists() else {}
    before = _stamps(folder)
    ours = {name for name in before if known.get(name) == file_hash(folder / name)}

    def delete(path: Path) -> None:
        if path.relative_to(folder).as_posix() in ours:
            path.unlink()

    with TemporaryDirectory(dir=run) as copies:
        theirs = {name: Path(copies, str(n)) for n, name in enumerate(before.keys() - ours)}
        for name, copy in theirs.items():
            shutil.copy2(folder / name, copy)
        try:
            yield delete
        finally:
            after = _stamps(folder)
            for name, copy in theirs.items():
                if name not in after or file_hash(copy) != file_hash(folder / name):
                    kept = set_aside(copy, run, Path(folder.name, name))
                    log.warning("%s is replaced. Your version is now %s.", folder / name, kept)
            written = sorted(
                name for name in after if name in ours or after[name] != before.get(name)
            )
            if written:
                sums = {name: file_hash(folder / name) for name in written}
                listing.write_text(f"{json.dumps(sums, indent=1)}\n", encoding="utf-8")


def _stamps(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != CHECKSUMS)
    names = {path.relative_to(folder).as_posix(): path for path in files}
    return {name: path.stat().st_mtime_ns for name, path in names.items() if "/." not in f"/{name}"}
