"""Write the blind sheet on which people label the posts that were drawn."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.questions.moves.plan import Plan
from undertone.questions.moves.sheet import write_sheet
from undertone.questions.moves.sources import SOURCES, measurements

with current_job() as job:
    plan, tables = Plan(**job.params.plan), {name: job.read_if_given(name) for name in SOURCES}
    measured = measurements(plan, job.params.labeller, **tables)
    write_sheet(measured, job.read("labelling_key"), plan.definitions, Path(job.output.sheet))
    print(f"Sheet: {job.output.sheet}", file=sys.__stdout__)
