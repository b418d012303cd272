"""Probe one model for the user's concept, and fit its candidate vectors."""

from undertone.workflow.script import current_job

from undertone.questions.concept.settings import SearchSettings
from undertone.questions.concept.steps import prepare
from undertone.questions.concept.tables import DIRECTIONS, ENCODING, MODEL, TEXTS
from undertone.steering.direction import Direction
from undertone.steering.methods import load_methods

with current_job() as job:
    given = job.settings.own.concept_vector
    tried = Direction.load(given) if given else load_methods(job.params.methods)
    inputs = job.read("texts"), job.read("prompts"), tried, SearchSettings(**job.params.search)
    tables = prepare(job.decoder(), *inputs, job.bootstrap("concept/directions"))
    job.write("texts", TEXTS, tables["texts"])
    job.write("directions", DIRECTIONS, tables["directions"])
    job.write("encoding", ENCODING, tables["encoding"])
    job.write("model", MODEL, tables["model"])
