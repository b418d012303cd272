"""Score one round's replies, check the scores, and rank what the round tried."""

from undertone.workflow.script import current_job

from undertone.models.backends import load_language_model
from undertone.questions.concept.inputs import Concept
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.settings import Stage
from undertone.questions.concept.steps import judge_round
from undertone.questions.concept.tables import CONTROLS, SCORED, SEARCH, TRIMMED

with current_job() as job:
    encoder = None
    if job.params.encoders:  # a hosted judge needs no torch
        from undertone.models.local.embeddings import SentenceEncoder

        encoder = job.load(SentenceEncoder, *job.params.encoders)
    concept, stage = Concept(job.params.name, job.params.description), Stage(job.wildcards.stage)
    judge = Judge(job.language_model(load_language_model), concept, encoder)
    given = {name: job.read(name) for name in ("texts", "directions", "replies", "choices")}
    bootstrap = job.bootstrap(f"concept/{stage}")
    tables = judge_round(judge, stage, given, job.params.max_loss, bootstrap)
    job.write("scored", SCORED, tables["scored"])
    job.write("trimmed", TRIMMED, tables["trimmed"])
    job.write("controls", CONTROLS, tables["controls"])
    job.write("search", SEARCH, tables["search"])
