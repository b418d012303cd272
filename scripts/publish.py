import sys
from pathlib import Path

from job import current_job

from undertone.report.publish import publish

with current_job() as job:
    figures, folder = list(map(Path, job.input.figures)), Path(job.params.folder)
    publish(Path(job.input.claims), figures, job.params.studies, folder)
    print(f"Published: {folder}", file=sys.__stdout__)
