"""Compare each method with the zero-shot prompt on the same items, and find the best gain."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.changes import (
    CHANGES,
    METHODS_SUMMARY,
    MethodComparison,
    summarise_methods,
)
from undertone.papers.stance.analysis.outcomes import join_outcomes
from undertone.papers.stance.analysis.regimes import with_regimes

with current_job() as job:
    outcomes = join_outcomes(job.read("sample"), job.read("ratings"), job.read("predictions"))
    outcomes = with_regimes(outcomes, job.read("regimes"))
    comparison = MethodComparison(outcomes, job.bootstrap("stance_changes"), job.params.per_corpus)
    job.write("changes", CHANGES, comparison.table())
    job.write("best_methods", METHODS_SUMMARY, summarise_methods(comparison))
