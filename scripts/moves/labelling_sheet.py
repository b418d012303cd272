"""Draw the posts that people are to label, with known chances, and write their blind sheet."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.plan import Plan
from undertone.questions.moves.sheet import SHEET_KEY, sheet_key, write_sheet

with current_job() as job:
    plan = Plan(**job.params.plan)
    tables = job.read("posts"), job.read("given_values"), job.read_if_given("labels")
    measured = Measurements.from_tables(plan, *tables)
    key = sheet_key(measured, job.params.sheet_posts, job.params.seed)
    job.write("labelling_key", SHEET_KEY, key)
    write_sheet(measured, key, plan.definitions, Path(job.output.sheet))
    print(f"Sheet: {job.output.sheet}", file=sys.__stdout__)
