"""The header that a file of trained weights has in its metadata. Reading it needs no torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from undertone.errors import InputError
from undertone.storage import FORMAT_VERSION

KEY = "undertone"


def as_metadata(header: dict[str, Any]) -> dict[str, str]:
    """Return `header`, with the format version, as the metadata of a safetensors file."""
    return {KEY: json.dumps({"format_version": FORMAT_VERSION, **header})}


def read_header(path: Path, remedy: str = "Delete it and run again.") -> dict[str, Any]:
    """Read the header of a safetensors file that Undertone wrote.

    Args:
        path: The file.
        remedy: What an error tells the user to do if the file is damaged or foreign.

    Returns:
        What was given to `as_metadata`, and `format_version`.

    Raises:
        InputError: If the file is damaged, foreign, or of a later format.
    """
    try:
        with safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {})[KEY]
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path} is damaged, or is no model of Undertone's. {remedy}") from error
    return parse_header(text, path)


def parse_header(text: str, path: Path) -> dict[str, Any]:
    """Return the header that is the JSON `text` in the file `path`. A later format is refused."""
    header = dict(json.loads(text))
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
    return header
