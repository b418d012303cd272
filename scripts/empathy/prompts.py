"""Draw the emotional and neutral prompts that the models answer."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.materials import PROMPTS, draw_prompts
from undertone.papers.empathy.settings import PromptSettings

with current_job() as job:
    settings = PromptSettings(**job.params.settings)
    job.write(
        "prompts", PROMPTS, draw_prompts(job.read("esconv"), settings, job.rng("empathy_prompts"))
    )
