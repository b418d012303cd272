"""Fetch a model's files into the Hub's cache, and note where they are."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.models.local.hub import download

with current_job() as job:
    folder = download(job.settings.model(job.wildcards.model))
    Path(job.output.folder).write_text(str(folder), encoding="utf-8")
