import pandas as pd
from job import current_job

from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS
from undertone.threads.analysis.metrics import is_prompted

with current_job() as job:
    posts, predictions = job.read("posts"), job.read("predictions")
    by_event = job.read("splits").query("setting != 'in_domain'")
    prompted = predictions[is_prompted(predictions.model)]
    selections = {
        "replies with two or more ancestors": posts.depth[posts.depth > 0] >= 2,
        **{f"threads in the {s} split": by_event.split == s for s in by_event.split.unique()},
        **by_status("teacher's answers", job.read("teacher").status),
        **by_status("labellers' confidences", job.read("confidences").status),
        **by_status("prompted models' answers", prompted.status),
        **by_status("prompted models' sources", prompted.source_status.dropna()),
    }
    for name, labels in job.read("labels").groupby("labeller"):
        selections |= by_status(f"the {name} labeller's labels", labels.status)
    job.write("counts", COUNTS, pd.concat([job.read("dropped"), tally(selections)]))
