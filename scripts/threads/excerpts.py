from undertone.runtime.script import current_job

from undertone.threads.excerpts import EXAMPLES, excerpts

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    job.write("examples", EXAMPLES, excerpts(labelled, job.read("predictions")))
