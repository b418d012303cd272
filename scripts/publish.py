"""Copy the report, without any text of a corpus, to the published folder."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.report.contents import PAGE_FILE
from undertone.report.publish import publish

with current_job() as job:
    publish(job.results, folder := Path(job.params.folder))
    print(f"Published: {folder / PAGE_FILE}", file=sys.__stdout__)
