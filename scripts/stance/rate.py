"""Have one model rate each sampled item on the seven dimensions, and compute its SICI."""

from undertone.workflow.script import current_job

from undertone.annotation.sici.rating import RATINGS, sici, with_rater
from undertone.papers.stance.items import first_items

with current_job() as job:
    items = first_items(job.read("sample"), job.params.per_corpus)
    model, light = job.model(), job.params.light
    rated = sici(items[["item_id", "target", "text"]], model, light=light)
    job.write("ratings", RATINGS, with_rater(rated, model, light))
