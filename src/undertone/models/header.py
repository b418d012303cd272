"""What a file of trained weights says of itself. Reading it needs no torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from undertone.errors import InputError
from undertone.storage import FORMAT_VERSION

KEY = "undertone"


def as_metadata(header: dict[str, Any]) -> dict[str, str]:
    return {KEY: json.dumps({"format_version": FORMAT_VERSION, **header})}


def read_header(path: Path, remedy: str = "Delete it and run again.") -> dict[str, Any]:
    try:
        with safe_open(path, framework="numpy") as file:
            header = dict(json.loads((file.metadata() or {})[KEY]))
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path} is damaged, or is no model of Undertone's. {remedy}") from error
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
    return header
