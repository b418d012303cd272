"""Draw the threads that train, validate and test in each setting."""

from undertone.workflow.script import current_job

from undertone.papers.threads.settings import SplitSettings
from undertone.papers.threads.splits import SPLITS, draw_splits

with current_job() as job:
    settings = SplitSettings(**job.params.settings)
    job.write("splits", SPLITS, draw_splits(job.read("posts"), settings, job.rng("threads_splits")))
