"""Make one figure: tabulate its inputs, store the table, and draw what is stored."""

from importlib import import_module
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.report.redraw import redraw
from undertone.workflow.studies import PARTS

with current_job() as job:
    module, tables = import_module(job.params.source), []
    for name in job.input.keys():  # noqa: SIM118  iterating over the inputs gives their paths
        rows = job.read(name)
        for column in job.params.where.keys() & set(rows):
            rows = rows[rows[column] == job.params.where[column]]
        tables.append(rows)
    arguments = dict(job.params.arguments)
    if stream := job.params.get("stream"):
        arguments["bootstrap"] = job.bootstrap(stream)
    tabulate = getattr(module, "tabulate", lambda table: table)
    job.write("table", module.TABLE, tabulate(*tables, **arguments))
    redraw(Path(job.output.table), PARTS)
