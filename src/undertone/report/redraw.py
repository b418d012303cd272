"""Drawing a figure from its stored table, so that it can show nothing that is not in the table."""

from importlib import import_module
from pathlib import Path

from undertone.errors import InputError
from undertone.report.style import save_figure
from undertone.storage import read_metadata, read_table


def redraw(table: Path) -> None:
    """Write a figure's PNG and PDF beside its table.

    Args:
        table: The file `figures/<study>_<name>.parquet` of a run.

    Raises:
        InputError: If the file is not a figure's table, or has been renamed.
    """
    study, _, name = table.stem.partition("_")
    refusal = f"{table} is no figure's table. Give a file figures/<study>_<name>.parquet."
    named_rightly = study.isidentifier() and name.isidentifier() and table.suffix == ".parquet"
    if not (named_rightly and table.is_file()):
        raise InputError(refusal)
    try:
        module = import_module(f"undertone.{study}.figures.{name}")
    except ModuleNotFoundError:
        raise InputError(refusal) from None
    job = read_metadata(table).provenance.settings.get(f"{study}_figure_{name}")
    if job is None:
        raise InputError(f"{table} was not made as this figure's table. Give it its own name back.")
    outputs = table.with_suffix(".png"), table.with_suffix(".pdf")
    save_figure(lambda: module.draw(read_table(table)), *outputs, job["notice"])
