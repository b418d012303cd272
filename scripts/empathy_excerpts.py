from job import current_job

from undertone.empathy.examples import EXAMPLES, examples

with current_job() as job:
    job.write("examples", EXAMPLES, examples(job.read("generations"), job.read("prompts")))
