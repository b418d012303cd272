from job import current_job

from undertone.models.backends import load_language_model
from undertone.stance.prediction import zero_shot
from undertone.stance.tables import PREDICTIONS

with current_job() as job:
    model = job.language_model(load_language_model)
    job.write("predictions", PREDICTIONS, zero_shot(model, job.read("sample")))
