"""Read the user's concept, choose its texts, and split its prompts."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.own import read_inputs
from undertone.questions.concept.inputs import Concept, concept_tables
from undertone.questions.concept.settings import SearchSettings
from undertone.questions.concept.tables import PROMPTS, TEXTS

with current_job() as job:
    concept = Concept(job.params.name, job.params.description)
    given, settings = read_inputs(job.settings.own), SearchSettings(**job.params.search)
    tables = concept_tables(concept, *given, settings, job.rng("concept"))
    job.write("texts", TEXTS, tables["texts"])
    job.write("prompts", PROMPTS, tables["prompts"])
