"""Finds the catalogue entry of a model that a user names. It loads no numerical library."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from undertone.errors import InputError
from undertone.models.catalogue import Task
from undertone.resources import PRESETS

Entries = Mapping[str, Mapping[str, Any]]


@cache
def shipped(file: str) -> dict[str, Any]:
    """Read a file in the folder of the presets. The result is shared, so do not change it."""
    return dict(yaml.safe_load((PRESETS / file).read_text(encoding="utf-8")))


def catalogue_entry(
    model: str | os.PathLike[str],
    catalogue: Entries | None = None,
    *,
    task: Task = "language",
    hosted: bool = False,
) -> tuple[str, dict[str, Any]]:
    """Turn a catalogue name, a Hub id or a folder into a name and its fields under `models:`.

    Args:
        model: What the user gave. A Hub id that the catalogue has gets that entry.
        catalogue: The entries by name, as they are written. The default is the shipped catalogue.
        task: The task of a new entry. One that the catalogue has keeps its own.
        hosted: Whether `model` is a server's name for a model, and so no folder or Hub id.

    Returns:
        The name and the fields. A new entry gets a name that can be a file's, and that the
        catalogue does not have.
    """
    entries = shipped("models.yaml")["models"] if catalogue is None else catalogue
    text = os.fspath(model)
    if isinstance(model, str):
        with_this_id = (name for name, fields in entries.items() if fields.get("id") == text)
        if name := text if text in entries else next(with_this_id, None):
            return name, dict(entries[name])
    if hosted:
        name = text
    elif (folder := Path(text).expanduser()).is_dir() and text:
        # Some older encoders keep their config in a subfolder.
        if not (any(folder.glob("*config.json")) or (folder / "modules.json").exists()):
            raise InputError(f"{folder} holds no model. Name the folder that has its config.json.")
        name, text = folder.resolve().name, str(folder)
    elif not isinstance(model, str) or text.count("/") > 1 or text[:1] in "./~" or folder.exists():
        raise InputError(f"There is no folder '{text}'. Name one that `save_pretrained` wrote.")
    elif "/" not in text and (close := get_close_matches(text.casefold(), entries, 1, cutoff=0.8)):
        raise InputError(
            f"The catalogue has no model '{text}'. Did you mean '{close[0]}'? For a model on the "
            "Hub, give its owner too, as in 'openai-community/gpt2'."
        )
    else:
        name = text
    return _free_name(name, entries), {"id": text} | ({} if task == "language" else {"task": task})


def _free_name(wanted: str, taken: Entries) -> str:
    """Names become folders and wildcards, so "owner/model" becomes "owner--model"."""
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", wanted.replace("/", "--")).lstrip("._-") or "model"
    numbered = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
