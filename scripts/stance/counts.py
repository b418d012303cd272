"""Count the items, ratings and predictions that were kept, left out or unreadable."""

from undertone.workflow.script import current_job

from undertone.papers.stance.report_tables import item_counts, prediction_counts
from undertone.report.tables import COUNTS, tally

with current_job() as job:
    sample = job.read("sample")
    selections = item_counts(job.read("test_items"), sample, job.read("ratings"))
    if job.input.get("predictions"):
        selections |= prediction_counts(job.read("predictions"), job.read("regimes"), sample)
    job.write("counts", COUNTS, tally(selections))
