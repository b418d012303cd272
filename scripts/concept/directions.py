"""Probe one model for the user's concept, and fit its candidate vectors."""

from undertone.workflow.script import current_job

from undertone.questions.concept.settings import SearchSettings
from undertone.questions.concept.stages import FITTED, fit_vectors
from undertone.steering.direction import Direction
from undertone.steering.methods import load_methods

with current_job() as job:
    given, params = job.settings.own.concept_vector, job.params
    tried = Direction.load(given) if given else load_methods(params.methods)
    tables = {name: job.read(name) for name in ("texts", "prompts")}
    decoder, settings = job.decoder(), SearchSettings.model_construct(**params.search)
    made = fit_vectors(decoder, tried, tables, settings, params.seed, params.draws, params.suppress)
    for name, rows in made.items():
        job.write(name, FITTED[name], rows)
