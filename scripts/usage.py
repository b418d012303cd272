from job import current_job

from undertone.models.costs import usage
from undertone.models.receipts import read_receipts
from undertone.models.tables import USAGE

with current_job() as job:
    job.write("usage", USAGE, usage(read_receipts(job.settings.receipts_dir)))
