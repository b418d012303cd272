"""Keeps a machine's folders, and the values that a user filters by, out of what is sent on."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from undertone.storage import Provenance

USERS_VALUES = "reading"  # the parameter that holds `own.filter`, `own.labels` and their like


def without_folders(value: Any) -> Any:
    """Return the settings `value`, with each absolute path in them cut to its last part."""
    if isinstance(value, Mapping):
        return {key: without_folders(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(without_folders, value))
    return (
        PurePath(value).name if isinstance(value, str) and value.startswith(("/", "~/")) else value
    )


def for_publishing(made: Provenance) -> Provenance:
    """Return the provenance `made`, without folders and without how the user's tables were read."""
    jobs = {
        job: {key: value for key, value in settings.items() if key != USERS_VALUES}
        for job, settings in made.settings.items()
    }
    return Provenance(**without_folders(asdict(made) | {"settings": jobs}))
