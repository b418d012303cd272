"""Fit correctness to SICI with two breakpoints, test the fits, and put each item in a regime."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.fits import fit_each_group
from undertone.papers.stance.analysis.outcomes import without_own_systems
from undertone.papers.stance.analysis.regimes import assign_regimes
from undertone.papers.stance.analysis.tables import FITS, REGIMES

with current_job() as job:
    outcomes, min_share = job.read("outcomes"), job.params.min_share
    job.write("fits", FITS, fit_each_group(outcomes, min_share, job.bootstrap("stance_fits")))
    regimes = assign_regimes(without_own_systems(outcomes), min_share, job.rng("stance_folds"))
    job.write("regimes", REGIMES, regimes)
