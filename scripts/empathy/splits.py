"""Split EPITOME by seeker into training, validation and test sets."""

from undertone.runtime.script import current_job

from undertone.empathy.classifier.splits import split_by_seeker
from undertone.empathy.classifier.tables import SPLITS

with current_job() as job:
    job.write("splits", SPLITS, split_by_seeker(job.read("epitome"), job.rng("empathy_splits")))
