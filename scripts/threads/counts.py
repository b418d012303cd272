"""Count what the study kept, left out or could not read."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.threads.report_tables import answer_counts, split_counts
from undertone.report.tables import COUNTS, tally

with current_job() as job:
    answers = map(job.read, ["confidences", "predictions", "labels"])
    selections = split_counts(job.read("posts"), job.read("splits")) | answer_counts(*answers)
    job.write("counts", COUNTS, pd.concat([job.read("dropped"), tally(selections)]))
