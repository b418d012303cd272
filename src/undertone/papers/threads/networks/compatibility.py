"""The check that a model which a user saved earlier can be applied in this run."""

from pathlib import Path

from undertone.errors import InputError
from undertone.storage import read_header

WHERE = "Give an earlier run's threads/runs/c3t/<setting>/<seed>/weights.safetensors."


def check_compatible(path: Path, text_input: str, window: int) -> None:
    """Refuse saved weights that were trained on another input than this run's.

    Another encoder's vectors may have the same width, and would silently give nonsense.

    Args:
        path: The weights' file.
        text_input: What this run gives a model of a post's text, as for `save_model`.
        window: This run's `threads.window`.

    Raises:
        InputError: If the model is not C3T, or its input or its window differs.
    """
    header = read_header(path, WHERE)
    if header.get("model") != "c3t":
        raise InputError(f"{path} is not a C3T model. {WHERE}")
    if header["reads"] != text_input:
        raise InputError(
            f"{path} reads {header['reads']}, and this run makes {text_input}. Set the preset, or "
            "threads.encoder and threads.fine_tuning, as they were when it was trained."
        )
    if header["window"] != window:
        raise InputError(
            f"{path} looks {header['window']} ancestors up, and this run {window}. Set "
            f"threads.window to {header['window']}."
        )
