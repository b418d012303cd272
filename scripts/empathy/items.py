"""Draw the EPITOME items that the probes are fitted on."""

from undertone.runtime.script import current_job

from undertone.empathy.items import draw_items
from undertone.empathy.tables import ITEMS

with current_job() as job:
    items = draw_items(job.read("epitome"), job.params.per_level, job.rng("empathy_items"))
    job.write("probe_items", ITEMS, items)
