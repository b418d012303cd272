from job import current_job

from undertone.empathy.settings import SteeringSettings
from undertone.empathy.steering import sweep
from undertone.empathy.tables import GENERATIONS
from undertone.models.decoder import Decoder

with current_job() as job:
    decoder, settings = job.language_model(Decoder), SteeringSettings(**job.params.settings)
    generations = sweep(decoder, job.read("prompts"), job.read("directions"), settings)
    job.write("generations", GENERATIONS, generations)
