from job import current_job

from undertone.threads.effects import average_effects
from undertone.threads.tables import EFFECTS

with current_job() as job:
    job.write("effects", EFFECTS, average_effects(job.read("runs"), job.bootstrap()))
