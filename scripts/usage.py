"""Sum the run's model calls, tokens and dollars by study and model."""

from undertone.workflow.script import current_job

from undertone.models.costs import USAGE, usage
from undertone.models.usage import read_usage_records

with current_job() as job:
    job.write("usage", USAGE, usage(read_usage_records(job.settings.usage_dir)))
