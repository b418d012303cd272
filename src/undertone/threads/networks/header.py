"""What a file of weights says of itself. Reading it needs no torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from undertone.errors import InputError
from undertone.storage import FORMAT_VERSION

WHERE = "Give an earlier run's threads/runs/c3t/<setting>/<seed>/weights.safetensors."


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, framework="numpy") as file:
            header = dict(json.loads((file.metadata() or {})["undertone"]))
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path} is damaged, or is no model of Undertone's. {WHERE}") from error
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
    return header


def check_fits(path: Path, reads: str) -> None:
    """Another encoder's vectors may have the same width, and would give nonsense."""
    header = read_header(path)
    if header.get("model") != "c3t":
        raise InputError(f"{path} is not a C3T model. {WHERE}")
    if header["reads"] != reads:
        raise InputError(
            f"{path} reads {header['reads']}, and this run makes {reads}. Set the preset, or "
            "threads.encoder and threads.fine_tuning, as they were when it was trained."
        )
