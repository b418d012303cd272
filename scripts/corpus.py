"""Read one public corpus from its published files into a table."""

from pathlib import Path
from pkgutil import resolve_name

from undertone.workflow.script import current_job

from undertone.papers.sources import reader_of

with current_job() as job:
    corpus = resolve_name(reader_of(job.wildcards.corpus))
    rows = corpus.read([Path(file) for file in job.input.files], job.params.verify)
    job.write("table", corpus.table, rows)
