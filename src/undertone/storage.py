"""Parquet tables, and the headers of files of weights, which say how they were made."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open

from undertone.errors import InputError
from undertone.files import replacing
from undertone.schema import Table

FORMAT_VERSION = 1
METADATA_KEY = b"undertone"
PACKAGES = (
    *("undertone", "snakemake", "torch", "transformers", "sentence-transformers"),
    *("numpy", "pandas", "pyarrow", "scipy", "scikit-learn", "statsmodels"),
)
# Left to itself pandas turns integers and flags with a null into floats and objects.
_NULLABLE_DTYPES = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


@dataclass(frozen=True)
class Provenance:
    """What made a table and everything upstream of it.

    Attributes:
        seed: The run's seed, or None if nothing random went into the table.
        models: The id, revision, dtype, device and batch size of each model, by its catalogue name.
        settings: The parameters and the code's hash of each job, by the job's name.
    """

    seed: int | None = None
    models: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __or__(self, other: "Provenance") -> "Provenance":
        models = {**self.models, **other.models}
        # Jobs on different processors may have run one model in different precisions.
        for name in self.models.keys() & other.models.keys():
            ours, theirs = (side.models[name].get("dtype") for side in (self, other))
            if ours and theirs and ours != theirs:
                both = sorted({*ours.split(" and "), *theirs.split(" and ")})
                models[name] = models[name] | {"dtype": " and ".join(both)}
        return Provenance(
            seed=self.seed if other.seed is None else other.seed,
            models=models,
            settings={**self.settings, **other.settings},
        )


@dataclass(frozen=True)
class Metadata:
    """What a table's file records beside its rows.

    Attributes:
        format_version: The version of the file's format.
        description: What the table holds.
        key: The columns that identify a row.
        packages: The versions of Undertone and the main libraries.
        provenance: The seed, models and settings that made it.
    """

    format_version: int
    description: str
    key: list[str]
    packages: dict[str, str | None]
    provenance: Provenance


def write_table(path: Path, frame: pd.DataFrame, table: Table, provenance: Provenance) -> None:
    """Check rows against their declaration, and write the declared columns, whole or not at all."""
    _write(path, table.to_arrow(frame), table.description, list(table.key), provenance)


def concatenate_tables(path: Path, parts: Iterable[Path], provenance: Provenance) -> None:
    """Join files of one declaration, such as one for each model, into one."""
    first, *_ = parts = list(parts)
    metadata = read_metadata(first)
    rows = pa.concat_tables(map(_read_rows, parts))
    _write(path, rows, metadata.description, metadata.key, provenance)


def read_table(path: Path | str, columns: list[str] | None = None) -> pd.DataFrame:
    """Read a table that Undertone wrote.

    Args:
        path: The Parquet file.
        columns: The columns to read, or None for all.

    Returns:
        The rows. Integers and flags that may be null keep their type, and their nulls.

    Raises:
        InputError: If the file is damaged, or comes from a later Undertone.

    Example:
        >>> from undertone.storage import read_table
        >>> read_table("results/published/claims.parquet", ["claim_id"]).claim_id[0]
        'E1'
    """
    read_metadata(path)
    rows = _read_rows(path, columns)
    frame = rows.to_pandas()
    for column in rows.schema:
        if column.nullable and column.type in _NULLABLE_DTYPES:
            frame[column.name] = rows[column.name].to_pandas(types_mapper=_NULLABLE_DTYPES.get)
    return frame


def read_metadata(path: Path | str) -> Metadata:
    """Read what a table records about itself, without its rows.

    Args:
        path: The Parquet file.

    Returns:
        Its `format_version`, `description`, `key`, `packages` and `provenance`.

    Raises:
        InputError: If the file is damaged, or comes from a later Undertone.

    Example:
        >>> from undertone.storage import read_metadata
        >>> read_metadata("results/published/claims.parquet").key
        ['claim_id', 'subject']
    """
    try:
        stored = json.loads((pq.read_schema(path).metadata or {})[METADATA_KEY])
    except (pa.ArrowInvalid, KeyError) as error:
        raise _damaged(path) from error
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {stored['format_version']}, and this Undertone reads up to "
            f"{FORMAT_VERSION}. Upgrade Undertone."
        )
    return Metadata(**stored | {"provenance": Provenance(**stored["provenance"])})


def _write(
    path: Path, rows: pa.Table, description: str, key: list[str], provenance: Provenance
) -> None:
    if rows.select(key).group_by(key).aggregate([]).num_rows != rows.num_rows:
        raise ValueError(f"{path}: the key {key} repeats")
    packages = {name: _installed_version(name) for name in PACKAGES}
    metadata = Metadata(FORMAT_VERSION, description, key, packages, provenance)
    rows = rows.replace_schema_metadata({METADATA_KEY: json.dumps(asdict(metadata))})
    with replacing(path) as partial:
        pq.write_table(rows, partial, compression="zstd", write_page_checksum=True)


def _read_rows(path: Path | str, columns: list[str] | None = None) -> pa.Table:
    """In batches: read at once, a column of vectors takes three times its size."""
    options = {"pre_buffer": False, "buffer_size": 2**20, "page_checksum_verification": True}
    try:
        with pq.ParquetFile(path, **options) as file:
            schema = (
                file.schema_arrow.empty_table().select(columns or file.schema_arrow.names).schema
            )
            return pa.Table.from_batches(file.iter_batches(columns=schema.names), schema)
    except (pa.ArrowInvalid, OSError) as error:
        raise _damaged(path) from error


def _damaged(path: Path | str) -> InputError:
    return InputError(
        f"{path} is damaged, or is not a table that Undertone wrote. Delete it and run again."
    )


@cache
def _installed_version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


KEY = "undertone"


def as_metadata(header: dict[str, Any]) -> dict[str, str]:
    """Turn a header, with the format version, into the metadata of a safetensors file."""
    return {KEY: json.dumps({"format_version": FORMAT_VERSION, **header})}


def read_header(path: Path, remedy: str = "Delete it and run again.") -> dict[str, Any]:
    """Read the header of a safetensors file of ours. The error for any other ends with `remedy`."""
    try:
        with safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {})[KEY]
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path} is damaged, or is no model of Undertone's. {remedy}") from error
    return parse_header(text, path)


def parse_header(text: str, path: Path) -> dict[str, Any]:
    """Parse the JSON of a file's header, and refuse a later format."""
    header = dict(json.loads(text))
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
    return header
