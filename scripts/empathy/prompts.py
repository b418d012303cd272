"""Draw the emotional and neutral prompts that the models answer."""

from undertone.runtime.script import current_job

from undertone.empathy.settings import PromptSettings
from undertone.empathy.situations import draw_prompts
from undertone.empathy.tables import PROMPTS

with current_job() as job:
    settings = PromptSettings(**job.params.settings)
    job.write(
        "prompts", PROMPTS, draw_prompts(job.read("esconv"), settings, job.rng("empathy_prompts"))
    )
