"""Draw the EPITOME items that the probes are fitted on."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.materials import ITEMS, draw_items

with current_job() as job:
    items = draw_items(job.read("epitome"), job.params.per_level, job.rng("empathy_items"))
    job.write("probe_items", ITEMS, items)
