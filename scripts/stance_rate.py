from job import current_job

from undertone.models.backends import load_language_model
from undertone.stance.rating import rate_items
from undertone.stance.tables import RATINGS

with current_job() as job:
    model = job.language_model(load_language_model)
    job.write("ratings", RATINGS, rate_items(model, job.read("sample")))
