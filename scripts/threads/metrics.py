from undertone.runtime.script import current_job

from undertone.threads.analysis.grading import grade
from undertone.threads.analysis.metrics import score_models
from undertone.threads.tables import GRADED, METRICS

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    graded = grade(job.read("predictions"), labelled, job.read("splits"), job.params.window)
    job.write("graded", GRADED, graded)
    job.write("metrics", METRICS, score_models(graded))
