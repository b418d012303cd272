"""Measure what else one model's recommended vector changes."""

from undertone.workflow.script import current_job

from undertone.inputs.texts.reader import read_prompts
from undertone.questions.concept.metrics import load_metric
from undertone.questions.concept.settings import SearchSettings
from undertone.questions.concept.stages import MEASURED, measure_side_effects

with current_job() as job:
    params, file = job.params, job.settings.own.file("concept_side_prompts")
    metrics = {name: load_metric(score, job.classifier) for name, score in params.scores.items()}
    tables = {name: job.read(name) for name in ("prompts", "directions", "search")}
    given = job.decoder(), metrics, read_prompts(file) if file else [], tables
    settings = SearchSettings.model_construct(**params.search)
    for name, rows in measure_side_effects(*given, settings, params.seed, params.draws).items():
        job.write(name, MEASURED[name], rows)
