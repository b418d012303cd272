"""Draw the pairs that the human panel rates, with each rater's order and sides."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.panel_sheets import KEY, panel_key
from undertone.papers.empathy.settings import PanelSettings

with current_job() as job:
    settings = PanelSettings(**job.params.settings)
    key = panel_key(
        job.read("generations"), job.read("prompts"), settings, job.rng("empathy_panel_key")
    )
    job.write("key", KEY, key)
