from undertone.runtime.script import current_job

from undertone.report.counts import tally
from undertone.report.tables import COUNTS
from undertone.stance.counts import of_items, of_predictions

with current_job() as job:
    sample = job.read("sample")
    selections = of_items(job.read("test_items"), sample, job.read("ratings"))
    if job.input.get("predictions"):
        selections |= of_predictions(job.read("predictions"), job.read("regimes"), sample)
    job.write("counts", COUNTS, tally(selections))
