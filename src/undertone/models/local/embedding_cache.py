"""The embedding cache: each text is embedded once, whichever table or run it comes in.

An encoder has a folder, and each call that embedded something adds one Parquet file to it, of
texts' hashes and their vectors. A file is written whole and then renamed, and is never changed, so
no job needs a lock.
"""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from undertone.errors import InputError
from undertone.files import replacing
from undertone.models.cache import digest
from undertone.models.local.encoders import SentenceEncoder
from undertone.models.local.loading import identity

FORMAT_VERSION = 1
ROWS_PER_GROUP = 4096  # the unit in which vectors are read
FLOAT = np.dtype("<f4")
log = logging.getLogger(__name__)


class CachedEncoder:
    """A sentence encoder that embeds only the texts that it has not stored.

    `depends_on` is whatever decides a vector besides the loaded weights, as JSON values: the hash
    of the encoder's code, and its settings. Another value starts another `folder`.
    """

    def __init__(self, encoder: SentenceEncoder, cache_dir: Path, *, depends_on: object) -> None:
        self._encoder = encoder
        self._header = {
            "format_version": FORMAT_VERSION,
            "model": identity(encoder.spec, encoder.network.transformers_model),
            "depends_on": depends_on,
        }
        self.folder = cache_dir / "embeddings" / digest(self._header)[:32]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Embed texts as `SentenceEncoder.embed` does, and store those that are new.

        The new texts go to the encoder in one call, each once and in order, and are stored together
        or not at all. A vector's last digits depend on its batch, and so a job that is killed and
        run again gives the same vectors as one that is not.
        """
        row_of: dict[bytes, int] = {}
        rows = np.fromiter((row_of.setdefault(_key(text), len(row_of)) for text in texts), int)
        vectors, stored = self._read(row_of)
        log.info("%d of %d distinct texts are in the embedding cache", stored.sum(), len(stored))
        if len(new := np.flatnonzero(~stored)):
            first, keys = np.unique(rows, return_index=True)[1], list(row_of)
            fresh = self._encoder.embed([texts[position] for position in first[new]])
            self._write([keys[row] for row in new], fresh)
            if not stored.any():
                return np.asarray(fresh[rows])
            vectors[new] = fresh
            del fresh  # or three copies of a million vectors would be held at once
        return np.asarray(vectors[rows])

    def _read(self, row_of: Mapping[bytes, int]) -> tuple[np.ndarray, np.ndarray]:
        """Return a row for each key, and flags for the rows that were found and filled in."""
        vectors, stored = np.empty((0, 0), FLOAT), np.zeros(len(row_of), bool)
        for path in sorted(self.folder.glob("*.parquet")):
            found: list[np.ndarray] = []
            try:
                for rows, block in _read_file(path, row_of, stored):
                    if not (found or stored.any()):
                        vectors = np.empty((len(row_of), block.shape[1]), FLOAT)
                    vectors[rows] = block
                    found.append(rows)
            except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
                log.warning(
                    "%s is damaged or unreadable (%s), so its texts are embedded again. It is safe "
                    "to delete.",
                    path,
                    error,
                )
                continue
            for rows in found:
                stored[rows] = True
        return vectors, stored

    def _write(self, keys: Sequence[bytes], vectors: np.ndarray) -> None:
        joined = b"".join(keys)
        table = pa.table(
            {
                "key": _as_binary(np.frombuffer(joined, np.uint8).reshape(len(keys), -1)),
                "vector": _as_binary(np.ascontiguousarray(vectors, FLOAT)),
            },
            metadata={"undertone": json.dumps(self._header)},
        )
        path = self.folder / f"{hashlib.sha256(joined).hexdigest()[:32]}.parquet"
        try:
            with replacing(path) as partial:
                pq.write_table(
                    table,
                    partial,
                    row_group_size=ROWS_PER_GROUP,
                    compression="none",
                    use_dictionary=False,
                    write_statistics=False,
                    write_page_checksum=True,
                )
        except OSError as error:
            raise InputError(
                f"The embedding cache could not be written at {self.folder} ({error.strerror}). "
                "Make room there, or set another cache_dir, and run again."
            ) from None


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def _read_file(
    path: Path, row_of: Mapping[bytes, int], stored: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield rows that are not `stored` yet, with their vectors. Of other groups, only read keys."""
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        for group in range(file.num_row_groups):
            keys = file.read_row_group(group, ["key"])["key"].to_pylist()
            rows = np.array([row_of.get(key, -1) for key in keys], int)
            wanted = rows >= 0
            wanted[wanted] = ~stored[rows[wanted]]
            if wanted.any():
                raw = b"".join(file.read_row_group(group, ["vector"])["vector"].to_pylist())
                yield rows[wanted], np.frombuffer(raw, FLOAT).reshape(len(keys), -1)[wanted]


def _as_binary(rows: np.ndarray) -> pa.Array:
    """View each row as one binary value, without a copy."""
    kind = pa.binary(rows.shape[1] * rows.itemsize)
    return pa.Array.from_buffers(kind, len(rows), [None, pa.py_buffer(rows)])
