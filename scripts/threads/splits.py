"""Draw the threads that train, validate and test in each setting."""

from undertone.runtime.script import current_job

from undertone.threads.settings import SplitSettings
from undertone.threads.splits import draw_splits
from undertone.threads.tables import SPLITS

with current_job() as job:
    settings = SplitSettings(**job.params.settings)
    job.write("splits", SPLITS, draw_splits(job.read("posts"), settings, job.rng("threads_splits")))
