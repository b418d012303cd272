from job import current_job

from undertone.empathy.judging import judge
from undertone.empathy.tables import SCORES
from undertone.models.backends import load_language_model

with current_job() as job:
    model = job.language_model(load_language_model)
    job.write("scores", SCORES, judge(model, job.read("generations"), job.read("prompts")))
