"""Count what the empathy study kept, left out or could not read."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.report_tables import corpus_counts, model_counts
from undertone.report.tables import COUNTS, tally
from undertone.storage import read_table

with current_job() as job:
    selections = corpus_counts(job.read("esconv"), job.read("completions"))
    paths = [*job.input.activations, *job.input.completion_activations]
    readings = pd.concat((read_table(p, ["layer", "status"]) for p in paths), ignore_index=True)
    tables = map(job.read, ["generations", "disturbance", "scores", "pair_scores"])
    selections |= model_counts(readings, *tables)
    job.write("counts", COUNTS, tally(selections))
