"""Fit correctness to SICI with two breakpoints, test the fits, and put each item in a regime."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.outcomes import without_own_systems
from undertone.papers.stance.analysis.regimes import (
    FITS,
    ITEM_REGIMES,
    assign_regimes,
    fit_each_group,
)

with current_job() as job:
    outcomes = job.read("outcomes")
    job.write("fits", FITS, fit_each_group(outcomes, job.bootstrap("stance_fits")))
    regimes = assign_regimes(without_own_systems(outcomes), job.rng("stance_folds"))
    job.write("regimes", ITEM_REGIMES, regimes)
