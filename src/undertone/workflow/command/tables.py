"""`undertone tables RUN`: each table of a run, as it was declared."""

from pathlib import Path

import pyarrow.parquet as pq
from rich.console import Console

from undertone.report.runs import Run, load_run
from undertone.workflow.command.options import parser_of

RESULTS = Path("results")


def tables_command(typed: list[str]) -> None:
    """Print the description, the key and the columns of each table of the run that is named."""
    run = named_run(parser_of("tables").parse_args(typed).RUN)
    for name in run.tables:
        about, schema = run.metadata(name), pq.read_schema(run.folder / f"{name}.parquet")
        columns = ", ".join(column.name + "?" * column.nullable for column in schema)
        lines = about.description, f"key: {', '.join(about.key)}", f"columns: {columns}\n"
        Console().out(f"{name}.parquet", *lines, sep="\n  ", highlight=False)


def named_run(typed: str) -> Run:
    """Open a run by its folder or its name. A name comes first, as a clone's `sample` is no run."""
    is_folder = Path(typed).expanduser().is_dir() and not (RESULTS / typed).is_dir()
    is_path = Path(typed).name != typed or typed == ".."
    return load_run(typed if is_folder or is_path else RESULTS / typed)
