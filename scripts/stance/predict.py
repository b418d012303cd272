"""Have one model predict each sampled item's stance, zero-shot."""

from undertone.workflow.script import current_job

from undertone.papers.stance.items import first_items
from undertone.papers.stance.prediction import PREDICTIONS, label_bias, zero_shot

with current_job() as job:
    items = first_items(job.read("sample"), job.params.per_corpus)
    model = job.model()
    bias = label_bias(model, items) if job.params.calibrate else None
    job.write("predictions", PREDICTIONS, zero_shot(model, items, bias))
