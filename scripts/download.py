"""Download one file of a public corpus."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.papers.sources import BY_PATH, download

with current_job() as job:
    download(BY_PATH[job.wildcards.file], Path(job.output.file))
