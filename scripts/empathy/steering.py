"""Generate one model's unsteered, steered and ablated replies to every prompt."""

from undertone.runtime.script import current_job

import pandas as pd

from undertone.empathy.interventions import ablate, sweep
from undertone.empathy.settings import AblationSettings, SteeringSettings
from undertone.empathy.tables import GENERATIONS
from undertone.models.local.decoder import Decoder

with current_job() as job:
    decoder = job.language_model(Decoder)
    prompts, directions = map(job.read, ["prompts", "directions"])
    steered = sweep(decoder, prompts, directions, SteeringSettings(**job.params.settings))
    ablated = ablate(decoder, prompts, directions, AblationSettings(**job.params.ablation))
    job.write("generations", GENERATIONS, pd.concat([steered, ablated], ignore_index=True))
