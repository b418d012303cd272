from job import current_job

from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS

with current_job() as job:
    items, sample = job.read("test_items"), job.read("sample")
    selections = {
        "test items that were rated and predicted": items.item_id.isin(sample.item_id),
        "of those, VAST's synthetic neutrals": sample.synthetic,
        **by_status("ratings", job.read("ratings").status),
        **by_status("predictions", job.read("predictions").status),
    }
    job.write("counts", COUNTS, tally(selections))
