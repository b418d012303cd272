"""Copy the ledger and the figures, which hold no corpus text, to the published folder."""

import sys
from pathlib import Path

from undertone.runtime.script import current_job

from undertone.report.publish import publish

with current_job() as job:
    figures, folder = list(map(Path, job.input.figures)), Path(job.params.folder)
    publish(Path(job.input.claims), figures, job.params.studies, folder)
    print(f"Published: {folder}", file=sys.__stdout__)
