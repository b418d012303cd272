"""Join the zero-shot predictions to the gold labels and SICI, and score each predictor."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.outcomes import METRICS, OUTCOMES, join_outcomes, performance

with current_job() as job:
    outcomes = join_outcomes(job.read("sample"), job.read("ratings"), job.read("predictions"))
    job.write("outcomes", OUTCOMES, outcomes)
    job.write("metrics", METRICS, performance(outcomes, job.bootstrap("stance_outcomes")))
