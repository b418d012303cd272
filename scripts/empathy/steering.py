"""Generate one model's unsteered, steered and ablated replies to every prompt."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.generation import DISTURBANCE, GENERATIONS, Respondent
from undertone.papers.empathy.interventions import ablate, sweep
from undertone.papers.empathy.settings import AblationSettings, MatchingSettings, SteeringSettings

with current_job() as job:
    prompts = job.read("prompts")
    model = Respondent(job.decoder(), prompts, job.params.instruction, job.params.exploratory)
    directions, matching = job.read("directions"), MatchingSettings(**job.params.matching)
    steered, pushes = sweep(model, directions, SteeringSettings(**job.params.settings), matching)
    ablated, losses = ablate(model, directions, AblationSettings(**job.params.ablation), matching)
    job.write("generations", GENERATIONS, pd.concat([steered, ablated], ignore_index=True))
    job.write("disturbance", DISTURBANCE, pd.concat([pushes, losses], ignore_index=True))
