"""Gathers what the report says of one study, from the files of its run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.report.answers import CANNOT_TELL
from undertone.report.contents import Chapter, Item
from undertone.report.ledger import is_decided
from undertone.report.opening import Facts, plain_opening
from undertone.report.privacy import without_folders
from undertone.report.study import Part
from undertone.storage import read_metadata, read_table

MODEL_FIELDS = ("id", "base", "revision", "dtype", "device")


def write_up(
    study: str,
    parts: Sequence[tuple[Part[Any], Any]],
    run: GeneralSettings,
    folder: Path,
    items: Sequence[Item],
    tables: Mapping[str, pd.DataFrame],
    **about: Any,
) -> Chapter:
    """Make a study's chapter.

    Args:
        study: The study's name.
        parts: What ran under that name, each with its settings. The first writes the opening.
        run: The run's general settings.
        folder: The run's folder.
        items: The study's figures and tables.
        tables: The run's `claims`, `usage`, `answers` and `own_tables`. The last two may be empty.
        **about: The chapter's `subject`, `own_file`, `notice`, `trial` and `settings`.

    Returns:
        The chapter.
    """
    own = {name: rows[rows.study == study] for name, rows in tables.items()}
    metadata = read_metadata(findings := folder / study / "findings.parquet")
    models = {
        name: without_folders({key: model.get(key) for key in MODEL_FIELDS})
        for name, model in metadata.provenance.models.items()
    }
    facts = Facts(
        run,
        parts[0][1],
        own["claims"],
        own["answers"],
        read_table(findings),
        {i.path.stem: read_table((folder / i.path).with_suffix(".parquet")) for i in items},
        models,
        folder / study,
    )
    written = [
        (import_module(module), replace(facts, settings=settings))
        for part, settings in parts
        if (module := part.module("write_up"))
    ]
    opening = written[0][0].opening(written[0][1]) if written else plain_opening(facts)
    if (trial := about.get("trial")) and own["answers"].empty:  # stored answers say so already
        for answer in opening.answers:
            answer.label, answer.text = CANNOT_TELL, f"{trial} {answer.text}"
    return Chapter(
        study=study,
        opening=opening,
        items=list(items),
        has_answers=not own["answers"].empty,
        decided={} if about.get("own_file") else is_decided(own["claims"]).to_dict(),
        own_tables=list(own["own_tables"].sentence),
        terms={k: v for words, known in written for k, v in words.terms(known).items()},
        methods=" ".join(filter(None, [trial, *(w.methods(known) for w, known in written)])),
        minutes=minutes_logged(folder / "logs", study, *(part.name for part, _ in parts)),
        usage=own["usage"].drop(columns="study").to_dict("records"),
        models=models,
        packages=metadata.packages,
        settings=without_folders(about.pop("settings", {})),
        **about,
    )


def minutes_logged(logs: Path, *names: str) -> float | None:
    """Add up the minutes that the jobs of some studies or questions last took, if any has ended."""
    starts = tuple(f"{name}_" for name in names)
    paths = (path for path in logs.rglob("*.log") if str(path.relative_to(logs)).startswith(starts))
    ends = (re.search(r"done in (\S+) s", path.read_text("utf-8")) for path in paths)
    seconds = [float(end[1]) for end in ends if end]
    return sum(seconds) / 60 if seconds else None
