"""Gathers what the report says of one study, from the files of its run."""

import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.general_settings import GeneralSettings
from undertone.report.contents import Chapter, Item
from undertone.report.opening import Facts, plain_opening
from undertone.report.privacy import without_folders
from undertone.storage import read_metadata, read_table
from undertone.study import Study

MODEL_FIELDS = ("id", "base", "revision", "dtype", "device")


def write_up(
    study: Study[Any],
    run: GeneralSettings,
    folder: Path,
    items: Sequence[Item],
    tables: Mapping[str, pd.DataFrame],
    **about: Any,
) -> Chapter:
    """Make a study's chapter.

    Args:
        study: The study.
        run: The run's settings, which have the study's under its name.
        folder: The run's folder.
        items: The study's figures and tables.
        tables: The run's `claims`, `usage`, `answers` and `own_tables`. The last two may be empty.
        **about: The chapter's `subject`, `own_file`, `notice` and `settings`.

    Returns:
        The chapter.
    """
    own = {name: rows[rows.study == study.name] for name, rows in tables.items()}
    metadata = read_metadata(findings := folder / study.name / "findings.parquet")
    models = {
        name: without_folders({key: model.get(key) for key in MODEL_FIELDS})
        for name, model in metadata.provenance.models.items()
    }
    facts = Facts(
        run,
        getattr(run, study.name),
        own["claims"],
        own["answers"],
        read_table(findings),
        {i.path.stem: read_table((folder / i.path).with_suffix(".parquet")) for i in items},
        models,
        folder / study.name,
    )
    words = import_module(study.write_up) if study.write_up else None
    return Chapter(
        study=study.name,
        opening=words.opening(facts) if words else plain_opening(facts),
        items=list(items),
        has_answers=not own["answers"].empty,
        own_tables=list(own["own_tables"].sentence),
        terms=words.terms(facts) if words else {},
        methods=words.methods(facts) if words else "",
        minutes=minutes_logged(folder / "logs", study.name),
        usage=own["usage"].drop(columns="study").to_dict("records"),
        models=models,
        packages=metadata.packages,
        settings=without_folders(about.pop("settings", {})),
        **about,
    )


def minutes_logged(logs: Path, study: str) -> float | None:
    """Return the minutes that the jobs of `study` last took, by the folder `logs`, or None."""
    texts = (path.read_text("utf-8") for path in logs.rglob("*.log") if _is_of(study, path, logs))
    seconds = [float(found[1]) for text in texts if (found := re.search(r"done in (\S+) s", text))]
    return sum(seconds) / 60 if seconds else None


def _is_of(study: str, log: Path, logs: Path) -> bool:
    return log.relative_to(logs).parts[0].startswith(f"{study}_")
