from job import current_job

from undertone.models.backends import load_language_model
from undertone.threads.tables import TEACHER
from undertone.threads.teacher import teach

with current_job() as job:
    model = job.language_model(load_language_model)
    job.write("teacher", TEACHER, teach(model, job.read("posts"), job.params.posts, job.rng()))
