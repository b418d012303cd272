"""Answer the questions about the user's concept, and export each model's recommended vector."""

from dataclasses import replace

from undertone.workflow.script import current_job

from undertone.questions.concept.report_tables import TABLES, report_tables
from undertone.questions.concept.result import EVIDENCE
from undertone.questions.concept.settings import Concept
from undertone.questions.concept.stages import answer
from undertone.report.answers import as_trial
from undertone.steering.export import with_evidence

NEEDED = (
    "model",
    "texts",
    "encoding",
    "directions",
    "search",
    "scored",
    "trimmed",
    "choices",
    "controls",
    "side_effects",
)

with current_job() as job:
    concept, results, validation = Concept(**job.params.concept), {}, {}
    for place, model in enumerate(job.params.models):
        tables = {name: job.read(f"{name}_{place}") for name in NEEDED}
        results[model] = found = answer(concept, tables, job.params.seed, job.params.draws)
        validation[model] = job.read(f"validation_{place}")
        # The vector is sent to others, with the answers as this run stores them.
        stored = as_trial(found.answers, job.params.trial)[EVIDENCE]
        (alpha,) = found.search.alpha[found.search.recommended]
        vector = with_evidence(found.direction, alpha, stored)
        replace(found, direction=vector).export(job.results / "empathy" / "export" / model)
    for name, rows in report_tables(results, validation).items():
        job.write(name, TABLES[name], rows)
