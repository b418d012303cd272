"""Read the user's concept, and make its items, control pairs and prompts."""

from undertone.runtime.script import current_job

from undertone.empathy.own import Concept, facet_name, read_prompts
from undertone.empathy.tables import ITEMS, PAIRS, PROMPTS
from undertone.report.tables import COUNTS

with current_job() as job:
    own, rng = job.settings.own, job.rng("empathy_own_concept")
    concept = Concept.read(job.own("concept"), facet_name(job.params.name), job.params.least)
    items = concept.items(job.params.per_level, rng)
    job.write("probe_items", ITEMS, items)
    job.write("pairs", PAIRS, concept.pairs(job.params.pairs, own.file("concept_pairs"), rng))
    job.write("prompts", PROMPTS, read_prompts(own.file("concept_prompts"), job.params.prompts))
    job.write("dropped", COUNTS, concept.counts(items))
