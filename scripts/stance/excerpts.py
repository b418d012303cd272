"""Pick the hardest and the easiest items by SICI, for the report to quote."""

from undertone.workflow.script import current_job

from undertone.papers.stance.report_tables import EXAMPLES, excerpts

with current_job() as job:
    tables = job.read("sample"), job.read("ratings"), job.read_if_given("predictions")
    job.write("examples", EXAMPLES, excerpts(*tables))
