"""Draw the emotional and neutral prompts that the models answer."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.settings import PromptSettings
from undertone.papers.empathy.situations import draw_prompts
from undertone.papers.empathy.tables import PROMPTS

with current_job() as job:
    settings = PromptSettings(**job.params.settings)
    job.write(
        "prompts", PROMPTS, draw_prompts(job.read("esconv"), settings, job.rng("empathy_prompts"))
    )
