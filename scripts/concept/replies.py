"""Generate one model's replies for one round of the search, or for the test."""

from undertone.workflow.script import current_job

from undertone.questions.concept.settings import Concept, SearchSettings
from undertone.questions.concept.stages import WRITTEN, write_replies

with current_job() as job:
    params, stage = job.params, job.wildcards.stage
    names = ("texts", "prompts", "directions", "search", "preferences")
    tables = {name: job.read(name) for name in names if job.input.get(name)}
    decoder, settings = job.decoder(), SearchSettings.model_construct(**params.search)
    concept = Concept(**params.concept)
    made = write_replies(decoder, concept, stage, tables, settings, params.seed)
    for name, rows in made.items():
        job.write(name, WRITTEN[name], rows)
