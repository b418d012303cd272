"""Pick a test branch in which the sentiment turned, for the report to quote."""

from undertone.workflow.script import current_job

from undertone.papers.threads.report_tables import EXAMPLE_BRANCH, example_branch

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    job.write("examples", EXAMPLE_BRANCH, example_branch(labelled, job.read("predictions")))
