"""Download one file of a public corpus."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.papers.corpora.download import download
from undertone.papers.corpora.sources import BY_PATH

with current_job() as job:
    download(BY_PATH[job.wildcards.file], Path(job.output.file))
