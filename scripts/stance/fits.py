"""Fit correctness to SICI with two breakpoints, and test the fits."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.fits import FITS, fit_each_group

with current_job() as job:
    job.write("fits", FITS, fit_each_group(job.read("outcomes"), job.bootstrap("stance_fits")))
