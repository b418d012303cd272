"""Drawing a figure again from its table alone."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from undertone.errors import InputError
from undertone.report.style import save_figure
from undertone.settings import STUDIES
from undertone.storage import read_metadata, read_table


def redraw(table: Path) -> None:
    """Write the PNG and the PDF beside `table`."""
    study, _, name = table.stem.partition("_")
    module = f"undertone.{study}.figures.{name}"
    known = study in STUDIES and name.isidentifier() and find_spec(module)
    if not (known and table.suffix == ".parquet" and table.is_file()):
        raise InputError(
            f"{table} is no figure's table. Give a file figures/<study>_<name>.parquet."
        )
    job = read_metadata(table).provenance.settings.get(f"{study}_figure_{name}")
    if job is None:
        raise InputError(f"{table} was not made as this figure's table. Give it its own name back.")
    outputs = table.with_suffix(".png"), table.with_suffix(".pdf")
    save_figure(lambda: import_module(module).draw(read_table(table)), *outputs, job["notice"])
