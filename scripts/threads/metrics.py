"""Score every model's test predictions against the labels."""

from undertone.workflow.script import current_job

from undertone.papers.threads.analysis.metrics import METRICS, score_models
from undertone.papers.threads.analysis.scoring import SCORED_PREDICTIONS, score_predictions
from undertone.papers.threads.labelling.examples import reference_set

with current_job() as job:
    labelled = job.read("posts").merge(job.read("targets"))
    scored = score_predictions(
        job.read("predictions"), labelled, reference_set(), job.read("splits"), job.params.window
    )
    job.write("graded", SCORED_PREDICTIONS, scored)
    job.write("metrics", METRICS, score_models(scored))
