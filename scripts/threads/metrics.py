"""Score every model's test predictions against the labels."""

from undertone.workflow.script import current_job

from undertone.papers.threads.analysis.metrics import score_models
from undertone.papers.threads.analysis.scoring import score_predictions
from undertone.papers.threads.labelling.reference import reference_set
from undertone.papers.threads.tables import METRICS, SCORED_PREDICTIONS

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    scored = score_predictions(
        job.read("predictions"), labelled, reference_set(), job.read("splits"), job.params.window
    )
    job.write("graded", SCORED_PREDICTIONS, scored)
    job.write("metrics", METRICS, score_models(scored))
