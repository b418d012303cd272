"""Which of the user's files a run's folder belongs to, so that two never share one by accident."""

import json
import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from undertone.files import replacing
from undertone.inputs.settings import OwnSettings
from undertone.report.contents import CONTENTS_FILE, Contents
from undertone.workflow.reruns.records import FOLDER, JobRecords

LISTING = Path(FOLDER, "data_files.json")
IN_WORDS = Path(FOLDER, "concept_in_words")  # marks a run whose data is no file
# The tables that a run is about. Any other, such as people's labels, only adds to its question.
SUBJECTS = ("stance", "threads", "measure", "audit", "concept", "concept_pairs", "predictions")


def free_folder(wanted: Path, own: OwnSettings) -> Path:
    """Find the folder for a run that is named after its data.

    It is the one among `wanted`, `wanted`_2 and so on that holds a run on these files, which may
    have been edited or moved since. Without one, it is the first that holds no run.
    """
    earlier = sorted(wanted.parent.glob(f"{wanted.name}_[0-9]*"))
    for folder in (wanted, *earlier):
        if (folder / FOLDER).exists() and _holds(folder, own):
            return folder
    further = (wanted.with_name(f"{wanted.name}_{number}") for number in count(2))
    return next(folder for folder in chain([wanted], further) if not (folder / FOLDER).exists())


def holds_other_data(folder: Path, own: OwnSettings) -> bool:
    """Say whether a run on the user's data would replace the papers' run, or one on other files."""
    return (folder / FOLDER).exists() and not _holds(folder, own)


def holds_findings(folder: Path) -> bool:
    """Say whether a folder has the report of a run that was no trial."""
    with suppress(OSError, ValueError):
        return not any(part.notice for part in Contents.read(folder / CONTENTS_FILE).chapters)
    return False


def claim(folder: Path, own: OwnSettings) -> list[Path]:
    """Return the files whose run in `folder` is replaced, after listing those of `own` there."""
    before, now = _listed(folder), _given(own)
    is_other = bool(before) and not _holds(folder, own)
    files = now if is_other else before | now
    # On a full disk, the first job says so.
    with suppress(OSError), replacing(folder / LISTING) as partial:
        # From the folder, so that the two can move together.
        names = {key: os.path.relpath(path, folder.resolve()) for key, path in files.items()}
        partial.write_text(json.dumps(names), encoding="utf-8")
        if own.name_of_concept() and not now:
            (folder / IN_WORDS).touch()
    return [path for path in before.values() if is_other and path not in now.values()]


def _given(own: OwnSettings) -> dict[str, Path]:
    return {key: path.resolve() for key in SUBJECTS if (path := getattr(own, key))}


def _listed(folder: Path) -> dict[str, Path]:
    try:
        names = dict(json.loads((folder / LISTING).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}
    return {key: (folder.resolve() / name).resolve() for key, name in names.items()}


def _holds(folder: Path, own: OwnSettings) -> bool:
    """Say whether `folder` has a run on the same files. Predictions may have been added."""
    before, now = _listed(folder), _given(own)

    def is_same(key: str) -> bool:
        was = before.get(key)
        if was == now[key] or (was and was.exists()):
            return was == now[key]
        is_added = bool(before) and not was and key in ("predictions", "concept_pairs")
        return is_added or JobRecords(folder).was_input(now[key])

    if not now:  # corpora are the mark of the papers' run
        return not before and ((folder / IN_WORDS).exists() or not (folder / "corpora").exists())
    return all(map(is_same, now)) and ("predictions" in now or "predictions" not in before)
