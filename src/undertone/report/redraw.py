"""Drawing a figure from its stored table, so that it can show nothing that is not in the table."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from undertone.errors import InputError
from undertone.report.study import Part
from undertone.report.style import save_figure
from undertone.storage import read_metadata, read_table


def redraw(table: Path, parts: Iterable[tuple[str, Part[Any]]]) -> None:
    """Write a figure's PNG and PDF beside its table, `figures/<study>_<name>.parquet`.

    `parts` are the papers and questions that may have drawn it, each after its study's name.
    """
    study, _, name = table.stem.partition("_")
    refusal = f"{table} is no figure's table. Give a file figures/<study>_<name>.parquet."
    named_rightly = study.isidentifier() and name.isidentifier() and table.suffix == ".parquet"
    if not (named_rightly and table.is_file()):
        raise InputError(refusal)
    modules = (part.module(f"figures.{name}") for under, part in parts if under == study)
    if not (source := next(filter(None, modules), None)):
        raise InputError(refusal)
    job = read_metadata(table).provenance.settings.get(f"{study}_figure_{name}")
    if job is None:
        raise InputError(f"{table} was not made as this figure's table. Give it its own name back.")
    outputs = table.with_suffix(".png"), table.with_suffix(".pdf")
    save_figure(lambda: import_module(source).draw(read_table(table)), *outputs, job["notice"])
