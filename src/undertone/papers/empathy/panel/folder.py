"""Finds the returned sheets, while the run is planned."""

from pathlib import Path

from undertone.errors import InputError


def list_returns(folder: Path | None) -> list[Path]:
    """List the files that the raters sent back.

    Args:
        folder: The setting `returned_sheets`.

    Returns:
        The files in order, without hidden ones and the lock files that a spreadsheet keeps.

    Raises:
        InputError: The folder is missing or empty.
    """
    if folder is None or not folder.is_dir():
        raise InputError(f"returned_sheets is {folder}. Set it to the filled sheets' folder.")
    files = [path for path in folder.iterdir() if path.is_file() and path.name[0] not in ".~"]
    if not files:
        raise InputError(f"{folder} has no file. Put the sheets there, or unset returned_sheets.")
    return sorted(files)
