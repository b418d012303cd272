"""Have one model predict each sampled item's stance, zero-shot."""

from undertone.runtime.script import current_job

from undertone.models.backends import load_language_model
from undertone.stance.items import first_items
from undertone.stance.prediction import zero_shot
from undertone.stance.tables import PREDICTIONS

with current_job() as job:
    items = first_items(job.read("sample"), job.params.per_corpus)
    job.write("predictions", PREDICTIONS, zero_shot(job.language_model(load_language_model), items))
