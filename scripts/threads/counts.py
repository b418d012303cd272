from undertone.runtime.script import current_job

import pandas as pd

from undertone.report.counts import tally
from undertone.report.tables import COUNTS
from undertone.threads.counts import of_answers, of_posts

with current_job() as job:
    answers = map(job.read, ["teacher", "confidences", "predictions", "labels"])
    selections = of_posts(job.read("posts"), job.read("splits")) | of_answers(*answers)
    job.write("counts", COUNTS, pd.concat([job.read("dropped"), tally(selections)]))
