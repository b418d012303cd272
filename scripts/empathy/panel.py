"""Write a blind rating sheet for each member of the human panel."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.papers.empathy.panel_sheets import write_sheet

with current_job() as job:
    for (_, rows), path in zip(job.read("key").groupby("rater"), job.output, strict=True):
        write_sheet(rows, Path(path))
        print(f"Sheet: {path}", file=sys.__stdout__)
