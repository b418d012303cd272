"""Read one public corpus from its published files into a table."""

from importlib import import_module
from pathlib import Path

from undertone.workflow.script import current_job

with current_job() as job:
    corpus = import_module(f"undertone.papers.corpora.{job.wildcards.corpus}").CORPUS
    rows = corpus.read([Path(file) for file in job.input.files], job.params.verify)
    job.write("table", corpus.table, rows)
