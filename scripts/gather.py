"""Join tables of one declaration, such as one for each model, into one."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.storage import concatenate_tables

with current_job() as job:
    concatenate_tables(Path(job.output.table), map(Path, job.input), job.provenance())
