"""Have one model rate each sampled item on the seven dimensions, and compute its SICI."""

from undertone.workflow.script import current_job

from undertone.annotation.sici.light_rater import load_light_rater
from undertone.annotation.sici.rating import rate_items
from undertone.papers.stance.items import first_items
from undertone.papers.stance.tables import RATINGS

with current_job() as job:
    items = first_items(job.read("sample"), job.params.per_corpus)
    model = job.model()
    light = load_light_rater(model.spec) if job.params.light else None
    job.write("ratings", RATINGS, rate_items(model, items, light))
