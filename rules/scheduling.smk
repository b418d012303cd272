"""Keeps Snakemake's scheduler asleep while local jobs run.

For the sake of its limit on jobs a second, the scheduler sets a timer each time that it wakes, and
the end of each job starts another chain of them. After 100 jobs it weighs every waiting job 100
times a second, on a core that a model needs. No setting turns the limit off.
"""

DEFAULT_RATE = (100, 1)  # jobs and seconds


def drop_default_rate_limit():
    """A cluster keeps its limit, and so does a user who has set another."""
    limit = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limit and not workflow.non_local_exec and (limit.max_jobs, limit.timespan) == DEFAULT_RATE:
        workflow.scheduler.job_rate_limiter = None
