from job import current_job

from undertone.empathy.controls import coarse_control
from undertone.empathy.tables import CONTROLS

with current_job() as job:
    scores, generations, prompts = map(job.read, ["scores", "generations", "prompts"])
    job.write("controls", CONTROLS, coarse_control(scores, generations, prompts, job.bootstrap()))
