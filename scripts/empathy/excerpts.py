"""Pick the replies that the report quotes."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.report_tables import EXAMPLES, excerpts

with current_job() as job:
    job.write("examples", EXAMPLES, excerpts(job.read("generations"), job.read("prompts")))
