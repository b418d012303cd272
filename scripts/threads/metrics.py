"""Score every model's test predictions against the labels."""

from undertone.runtime.script import current_job

from undertone.threads.analysis.metrics import score_models
from undertone.threads.analysis.scoring import score_predictions
from undertone.threads.labelling.reference import reference_set
from undertone.threads.tables import METRICS, SCORED_PREDICTIONS

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    scored = score_predictions(
        job.read("predictions"), labelled, reference_set(), job.read("splits"), job.params.window
    )
    job.write("graded", SCORED_PREDICTIONS, scored)
    job.write("metrics", METRICS, score_models(scored))
