"""Split EPITOME by seeker into training, validation and test sets."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.held_out import SPLITS, split_by_seeker

with current_job() as job:
    job.write("splits", SPLITS, split_by_seeker(job.read("epitome"), job.rng("empathy_splits")))
