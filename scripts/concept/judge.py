"""Score one round's replies, check the scores, and rank what the round tried."""

from undertone.workflow.script import current_job

from undertone.questions.concept.settings import Concept, Round
from undertone.questions.concept.stages import JUDGED, judge_of, judge_replies

with current_job() as job:
    params, stage = job.params, Round(job.wildcards.stage)
    concept = Concept(params.name, params.description)
    judge = judge_of(job.model(), concept, lambda: job.encoder(*params.encoders))
    tables = {name: job.read(name) for name in ("texts", "directions", "replies", "choices")}
    made = judge_replies(judge, stage, tables, params.max_loss, params.seed, params.draws)
    for name, rows in made.items():
        job.write(name, JUDGED[name], rows)
