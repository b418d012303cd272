"""Generate one model's unsteered, steered and ablated replies to every prompt."""

from undertone.runtime.script import current_job

import pandas as pd

from undertone.empathy.ablations import ablate
from undertone.empathy.generation import Respondent
from undertone.empathy.interventions import sweep
from undertone.empathy.settings import AblationSettings, MatchingSettings, SteeringSettings
from undertone.empathy.tables import DISTURBANCE, GENERATIONS
from undertone.models.local.decoder import Decoder

with current_job() as job:
    model = Respondent(job.language_model(Decoder), job.read("prompts"), job.params.instruction)
    directions, matching = job.read("directions"), MatchingSettings(**job.params.matching)
    steered, pushes = sweep(model, directions, SteeringSettings(**job.params.settings), matching)
    ablated, losses = ablate(model, directions, AblationSettings(**job.params.ablation), matching)
    job.write("generations", GENERATIONS, pd.concat([steered, ablated], ignore_index=True))
    job.write("disturbance", DISTURBANCE, pd.concat([pushes, losses], ignore_index=True))
