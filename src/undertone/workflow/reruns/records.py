"""What each output was made from, kept in the results' folder so that it moves with them.

Snakemake's own records stay behind in the working folder, and it compares inputs by their age. So
it takes a moved folder, or an older file put in an input's place, for up to date.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from undertone.files import file_hash, replacing, set_aside
from undertone.models.cache import digest

FOLDER = "made_from"
NOBODYS = {".snakemake_timestamp", ".DS_Store"}  # hidden files that no person made


class JobRecords:
    """The records of one run: for each output, hashes of it, its job's parameters and its inputs.

    Args:
        results: The run's folder. Outputs elsewhere, such as downloaded corpora, have no record.
    """

    def __init__(self, results: Path) -> None:
        self.results = results

    def describe(self, params: Any, inputs: Any) -> list[str | None]:
        """Hash a job's parameters, and then each of its inputs. A missing input has None."""
        # These only say that a model's files have been fetched. Which model is a parameter.
        fetched = set(inputs.get("downloaded") or [])
        paths = [Path(path) for path in inputs if path not in fetched]
        return [digest(dict(params.items())), *map(self._identify, paths)]

    def write(
        self, outputs: Iterable[str], made_from: list[str | None], touched: bool = False
    ) -> None:
        """Record that a job has made its outputs, from what `describe` gave before it started.

        If they were only `touched`, an edited one stays so.
        """
        for output in filter(Path.exists, map(Path, outputs)):
            fields = {"stamp": _stamp(output), "hash": _present_hash(output)}
            edited = touched and self.is_edited(output)
            self._write(output, fields | {"made_from": made_from, "edited": edited})

    def forget(self, outputs: Iterable[str]) -> None:
        """Record only that a job is making outputs, so that a part of one is no person's."""
        for output in map(Path, outputs):
            self._write(output, {"unfinished": True})

    def is_edited(self, path: Path, if_unfinished: bool = False) -> bool:
        """Say whether an output has changed since its job ended, or has no readable record."""
        if self._record(path) is None or not path.exists():
            return False
        if (record := self._read(path)).get("unfinished"):
            return if_unfinished
        hidden = {file.name for file in path.rglob(".*")} - NOBODYS
        return bool(record.get("edited") or hidden or record.get("hash") != _present_hash(path))

    def keep_edited(self, outputs: Iterable[str | Path]) -> list[str]:
        """Return a sentence on each edited one among `outputs`, after setting it aside."""
        return [
            f"{path} is not as a run left it, so it is kept as "
            f"{set_aside(path, self.results, path.relative_to(self.results))}."
            for path in filter(self.is_edited, map(Path, outputs))
        ]

    def was_input(self, path: Path) -> bool:
        """Return whether any output was made from a file with the content of `path`."""
        content = content_hash(path).encode()
        return any(content in file.read_bytes() for file in (self.results / FOLDER).rglob("*.json"))

    def is_stale(self, output: str, made_from: list[str | None]) -> bool:
        """Say whether an output was made from something else, or has no readable record.

        A missing input counts as unchanged, so that results can be used on a machine that lacks the
        corpora.
        """
        if self._record(path := Path(output)) is None:
            return False
        if (then := self._read(path).get("made_from")) is None:
            return path.exists()
        pairs = zip(made_from, then, strict=False)
        return len(then) != len(made_from) or any(now not in (None, was) for now, was in pairs)

    def _identify(self, path: Path) -> str | None:
        """Hash an input, unless it is an earlier job's output and has not been touched since."""
        if not path.exists():
            return None
        record = self._read(path)
        return record["hash"] if record.get("stamp") == _stamp(path) else content_hash(path)

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(record.read_bytes())) if (record := self._record(path)) else {}
        except (FileNotFoundError, TypeError, ValueError):
            return {}

    def _write(self, path: Path, fields: dict[str, Any]) -> None:
        if record := self._record(path):
            with replacing(record) as partial:
                partial.write_text(json.dumps(fields), "utf-8")

    def _record(self, path: Path) -> Path | None:
        if not path.is_relative_to(self.results):
            return None
        return self.results / FOLDER / f"{path.relative_to(self.results)}.json"


def content_hash(path: Path) -> str:
    """Hash a file by its bytes, or a folder by its files' names, sizes and times.

    A folder can hold a model's weights, which are too large to read each time that a run is
    planned.
    """
    return _folder_hash(path) if path.is_dir() else file_hash(path)


def _present_hash(path: Path) -> str:
    """Hash as `content_hash` does, though a folder may have changed since it was last asked for."""
    return _folder_hash.__wrapped__(path) if path.is_dir() else file_hash(path)


def _stamp(path: Path) -> list[int]:
    return [path.stat().st_size, path.stat().st_mtime_ns]


@cache  # every job of a model asks for it
def _folder_hash(folder: Path) -> str:
    files = (
        (path.relative_to(folder), path.stat()) for path in folder.rglob("*") if path.is_file()
    )
    return digest(
        sorted(
            (name.as_posix(), stat.st_size, stat.st_mtime_ns)
            for name, stat in files
            if not any(part.startswith(".") for part in name.parts)  # .git, .DS_Store
        )
    )
