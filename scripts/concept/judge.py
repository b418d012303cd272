"""Score one round's replies, check the scores, and rank what the round tried."""

from undertone.workflow.script import current_job

from undertone.questions.concept.inputs import Concept
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.settings import Stage
from undertone.questions.concept.steps import judge_round
from undertone.questions.concept.tables import CONTROLS, SCORED, SEARCH, TRIMMED

with current_job() as job:
    model = job.model()
    is_small = job.params.encoders and model.spec.rates_by == "yes_no"
    encoder = job.encoder(*job.params.encoders) if is_small else None
    concept, stage = Concept(job.params.name, job.params.description), Stage(job.wildcards.stage)
    judge = Judge(model, concept, encoder)
    given = {name: job.read(name) for name in ("texts", "directions", "replies", "choices")}
    bootstrap = job.bootstrap(f"concept/{stage}")
    tables = judge_round(judge, stage, given, job.params.max_loss, bootstrap)
    job.write("scored", SCORED, tables["scored"])
    job.write("trimmed", TRIMMED, tables["trimmed"])
    job.write("controls", CONTROLS, tables["controls"])
    job.write("search", SEARCH, tables["search"])
