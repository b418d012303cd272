"""Read the user's concept, choose its texts, and split its prompts."""

from undertone.runtime.script import current_job

from undertone.empathy.own import read_inputs
from undertone.steering.tuning.inputs import Concept, concept_tables
from undertone.steering.tuning.settings import SearchSettings
from undertone.steering.tuning.tables import PROMPTS, TEXTS

with current_job() as job:
    concept = Concept(job.params.name, job.params.description)
    given, settings = read_inputs(job.settings.own), SearchSettings(**job.params.search)
    tables = concept_tables(concept, *given, settings, job.rng("concept"))
    job.write("texts", TEXTS, tables["texts"])
    job.write("prompts", PROMPTS, tables["prompts"])
