"""Test each instrument on its positive and negative controls."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.analysis.controls import CONTROLS, coarse_control, fine_controls

with current_job() as job:
    scores, generations, prompts = map(job.read, ["scores", "generations", "prompts"])
    bootstrap = job.bootstrap("empathy_controls")
    coarse = coarse_control(scores, generations, prompts, bootstrap)
    fine = fine_controls(job.read("pair_scores"), bootstrap)
    job.write("controls", CONTROLS, pd.concat([coarse, fine], ignore_index=True))
