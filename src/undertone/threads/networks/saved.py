"""Can a model that a user saved earlier be applied in this run?"""

from pathlib import Path

from undertone.errors import InputError
from undertone.models.header import read_header

WHERE = "Give an earlier run's threads/runs/c3t/<setting>/<seed>/weights.safetensors."


def check_fits(path: Path, reads: str, window: int) -> None:
    """Another encoder's vectors may have the same width, and would give nonsense."""
    header = read_header(path, WHERE)
    if header.get("model") != "c3t":
        raise InputError(f"{path} is not a C3T model. {WHERE}")
    if header["reads"] != reads:
        raise InputError(
            f"{path} reads {header['reads']}, and this run makes {reads}. Set the preset, or "
            "threads.encoder and threads.fine_tuning, as they were when it was trained."
        )
    if header["window"] != window:
        raise InputError(
            f"{path} looks {header['window']} ancestors up, and this run {window}. Set "
            f"threads.window to {header['window']}."
        )
