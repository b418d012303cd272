"""Estimate the effects of steering and ablation, and the instruments' agreement."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.analysis.controls import AGREEMENT, agreement
from undertone.papers.empathy.analysis.effects import (
    EFFECTS,
    PROMPTING,
    STEERING,
    effects,
    prompting_summary,
    steering_summary,
)

with current_job() as job:
    scores, generations, controls = map(job.read, ["scores", "generations", "controls"])
    bootstrap = job.bootstrap("empathy_effects")
    table = effects(scores, generations, controls, bootstrap)
    job.write("effects", EFFECTS, table)
    job.write("steering", STEERING, steering_summary(table))
    job.write("prompting", PROMPTING, prompting_summary(table))
    job.write("agreement", AGREEMENT, agreement(scores, generations, bootstrap))
