from undertone.runtime.script import current_job

from undertone.empathy.own import Concept, facet_name, read_prompts
from undertone.empathy.tables import ITEMS, PAIRS, PROMPTS
from undertone.report.counts import tally
from undertone.report.tables import COUNTS

with current_job() as job:
    own, rng = job.settings.own, job.rng("empathy_own_concept")
    concept = Concept.read(job.own("concept"), facet_name(job.params.name), job.params.least)
    items = concept.items(job.params.per_level, rng)
    job.write("probe_items", ITEMS, items)
    job.write("pairs", PAIRS, concept.pairs(job.params.pairs, own.file("concept_pairs"), rng))
    job.write("prompts", PROMPTS, read_prompts(own.file("concept_prompts"), job.params.prompts))
    selections = {
        "texts left out as unlabelled, of a middle level or repeated": concept.texts.high.isna(),
        "texts that the probe is fitted on": concept.texts.index.to_series().isin(items.item_id),
    }
    job.write("dropped", COUNTS, tally(selections))
