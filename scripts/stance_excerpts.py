from job import current_job

from undertone.stance.examples import EXAMPLES, examples

with current_job() as job:
    tables = job.read("sample"), job.read("ratings"), job.read_if_given("predictions")
    job.write("examples", EXAMPLES, examples(*tables))
