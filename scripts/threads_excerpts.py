from job import current_job

from undertone.threads.examples import EXAMPLES, examples

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    job.write("examples", EXAMPLES, examples(labelled, job.read("predictions")))
