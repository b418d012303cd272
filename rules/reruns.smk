"""Which outputs are out of date, beyond what Snakemake sees by itself.

Snakemake reruns a job whose script is newer than its outputs, even if only a comment changed, and
it has no setting or hook to judge that otherwise for some rules alone. So that one test is
replaced, for our rules, by a look at what the outputs were made from.
"""

from snakemake.jobs import Job as SnakemakeJob
from snakemake.settings.types import RerunTrigger
from undertone.workflow.reruns.records import JobRecords

RECORDS = JobRecords(RESULTS)
BY_AGE = getattr(SnakemakeJob, "outputs_older_than_script_or_notebook", None)


def is_ours(job):
    return job.rule.script and job.log and Path(job.log[0]).is_relative_to(LOGS)


async def stale_outputs(job):
    if not is_ours(job):
        async for output in BY_AGE(job):
            yield output
    else:
        made_from = RECORDS.describe(job.params, job.input)
        for output in job.output:
            if RECORDS.is_stale(output, made_from):
                yield output


def by_content(paths):
    """Files from outside the run as an input, so that only a change in them reruns it, and no new date."""

    def given(wildcards):
        files = paths(wildcards) if callable(paths) else paths
        return ancient(files) if BY_AGE and RerunTrigger.CODE in workflow.rerun_triggers else files

    return given


def record_touched(jobs):
    """`--touch` declares outputs current without running their scripts, which write the records."""
    for job in filter(is_ours, jobs):
        RECORDS.write(job.output, RECORDS.describe(job.params, job.input), touched=True)


if BY_AGE:
    SnakemakeJob.outputs_older_than_script_or_notebook = stale_outputs
else:
    logger.warning(
        "With this version of Snakemake, a moved results folder or an input replaced by an older "
        "file goes unnoticed. Give --forceall after either, or install the Snakemake that "
        "Undertone's constraints.txt names."
    )
