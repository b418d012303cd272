"""Score one round's replies, check the scores, and rank what the round tried."""

from undertone.workflow.script import current_job

from undertone.questions.concept.metrics import load_metric
from undertone.questions.concept.settings import Concept
from undertone.questions.concept.stages import JUDGED, judge_of, judge_replies

with current_job() as job:
    params, stage = job.params, job.wildcards.stage
    metrics = [load_metric(score, job.classifier) for score in params.scores]
    model, concept = params.model and job.model(), Concept(**params.concept)
    judge = judge_of(model, concept, lambda: job.encoder(*params.encoders), *metrics)
    names = ("texts", "directions", "replies", "choices", "search")
    tables = {name: job.read(name) for name in names if job.input.get(name)}
    made = judge_replies(judge, stage, tables, params.max_loss, params.seed, params.draws)
    for name, rows in made.items():
        job.write(name, JUDGED[name], rows)
