"""Tabulate each predictor's kinds of error and its use of 'none', in each regime of SICI."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.errors import (
    ABSTENTION,
    CONTRASTS,
    ERRORS,
    abstention,
    errors_by_regime,
    regime_contrasts,
)
from undertone.papers.stance.analysis.regimes import with_regimes

with current_job() as job:
    outcomes = with_regimes(job.read("outcomes"), job.read("regimes"))
    bootstrap = job.bootstrap("stance_by_regime")
    job.write("errors", ERRORS, errors_by_regime(outcomes, bootstrap))
    job.write("abstention", ABSTENTION, abstention(outcomes, bootstrap))
    job.write("contrasts", CONTRASTS, regime_contrasts(outcomes, bootstrap))
