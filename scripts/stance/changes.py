from undertone.runtime.script import current_job

from undertone.stance.analysis.changes import Trial, summarise
from undertone.stance.analysis.outcomes import join_outcomes
from undertone.stance.analysis.regimes import with_regimes
from undertone.stance.analysis.tables import CHANGES, METHODS_SUMMARY

with current_job() as job:
    outcomes = join_outcomes(job.read("sample"), job.read("ratings"), job.read("predictions"))
    trial = Trial(with_regimes(outcomes, job.read("regimes")), job.bootstrap("stance_changes"))
    job.write("changes", CHANGES, trial.table())
    job.write("best_methods", METHODS_SUMMARY, summarise(trial))
