"""Which outputs are out of date, beyond what Snakemake sees by itself.

Snakemake reruns a job whose script is newer than its outputs, even if only a comment changed, and
it has no setting or hook to judge that otherwise for some rules alone. So that one test is
replaced, for our rules, by a look at what the outputs were made from.
"""

from snakemake.jobs import Job as SnakemakeJob
from undertone.runtime.records import JobRecords

RECORDS = JobRecords(RESULTS)
BY_AGE = getattr(SnakemakeJob, "outputs_older_than_script_or_notebook", None)


def is_ours(job):
    return job.rule.script and job.log and Path(job.log[0]).is_relative_to(LOGS)


async def stale_outputs(job):
    if not is_ours(job):
        async for output in BY_AGE(job):
            yield output
    elif present := [output for output in job.output if Path(output).exists()]:
        made_from = RECORDS.describe(job.params, job.input)
        for output in present:
            if RECORDS.is_stale(output, made_from):
                yield output


if BY_AGE:
    SnakemakeJob.outputs_older_than_script_or_notebook = stale_outputs
else:
    logger.warning(
        "With this version of Snakemake, a moved results folder or an input replaced by an older "
        "file goes unnoticed. Give --forceall after either, or install the Snakemake that "
        "Undertone's constraints.txt names."
    )
