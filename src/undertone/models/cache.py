"""The call cache: immutable files, written and then renamed, so that no job needs a lock.

Each model has a folder. A call that was stored alone lies under its key, and is found without
listing anything. Calls that were stored together are a chunk; chunks are all read at once.
"""

import gzip
import hashlib
import json
import logging
import zlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from undertone.errors import InputError
from undertone.files import replacing

FORMAT_VERSION = 1
Json = dict[str, Any]
log = logging.getLogger(__name__)


def digest(value: object) -> str:
    """Hash a value's canonical JSON with SHA-256."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()


def canonical(value: object) -> str:
    """Write a value as JSON with sorted keys, no spaces, and only ASCII."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


class CallCache:
    """The stored replies of one model, whose identity `model` names its folder.

    A call's key is the `digest` of its request.
    """

    def __init__(self, cache_dir: Path, model: Json) -> None:
        self.model = model
        self.folder = cache_dir / "calls" / digest(model)[:32]
        self._chunked: dict[str, Json] | None = None

    def get(self, keys: Iterable[str]) -> dict[str, Json]:
        """Look up the replies that are stored, by key."""
        chunked, found = self._in_chunks(), {}
        for key in keys:
            if key in chunked:
                found[key] = chunked[key]
            else:
                found |= _read(self._alone(key))
        return found

    def stored(self, keys: Collection[str]) -> set[str]:
        """Find the keys that have a reply, faster than `get` where most have none."""
        present = set(self._in_chunks())
        for prefix in {key[:2] for key in keys}:
            try:
                present |= {f.name.partition(".")[0] for f in (self.folder / prefix).iterdir()}
            except FileNotFoundError:
                continue
            except OSError:  # `get` says what is wrong
                return set(self.get(keys))
        return set(self.get(present.intersection(keys)))

    def put(self, requests: Mapping[str, Json], replies: Mapping[str, Json]) -> None:
        """Store replies in one file, with their requests, from which the keys can be recomputed."""
        calls = {key: {"request": requests[key], "reply": replies[key]} for key in replies}
        stored = {"format_version": FORMAT_VERSION, "model": self.model, "calls": calls}
        chunk = self.folder / "chunks" / f"{digest(sorted(calls))}.json.gz"
        path = chunk if len(calls) > 1 else self._alone(*calls)
        _write(path, gzip.compress(json.dumps(stored).encode(), compresslevel=3))
        if self._chunked is not None and path == chunk:
            self._chunked.update(replies)

    def is_empty(self) -> bool:
        """Return whether no reply of this model is stored."""
        return not any(self.folder.glob("*/*.json.gz"))

    def check_writable(self) -> None:
        """Raise an `InputError` if a reply could not be stored. Call it before paying for one."""
        probe = self.folder / f".{uuid4().hex}"
        _write(probe, b"?")
        probe.unlink()

    def _in_chunks(self) -> dict[str, Json]:
        if self._chunked is None:
            chunks = sorted(self.folder.glob("chunks/*.json.gz"))
            self._chunked = {k: reply for path in chunks for k, reply in _read(path).items()}
        return self._chunked

    def _alone(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json.gz"


def _read(path: Path) -> dict[str, Json]:
    try:
        stored = json.loads(gzip.decompress(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError):  # gzip carries a checksum
        log.warning("%s is damaged, so its calls count as not made. It is safe to delete.", path)
        return {}
    except OSError as error:
        raise InputError(
            f"{path} could not be read ({error.strerror}). Get the right to read it, or set "
            "another cache_dir."
        ) from None
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {stored['format_version']}, and this Undertone reads up to "
            f"{FORMAT_VERSION}. Upgrade Undertone."
        )
    return {key: call["reply"] for key, call in stored["calls"].items()}


def _write(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as partial:
            partial.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"The call cache could not be written at {path.parent} ({error.strerror}). Make room "
            "there, or set another cache_dir, and run again."
        ) from None
