from undertone.runtime.script import current_job

from undertone.stance.analysis.fits import fit_panels
from undertone.stance.analysis.outcomes import without_own_systems
from undertone.stance.analysis.regimes import assign_regimes
from undertone.stance.analysis.tables import FITS, REGIMES

with current_job() as job:
    outcomes, min_share = job.read("outcomes"), job.params.min_share
    job.write("fits", FITS, fit_panels(outcomes, min_share, job.bootstrap("stance_fits")))
    job.write(
        "regimes",
        REGIMES,
        assign_regimes(without_own_systems(outcomes), min_share, job.rng("stance_folds")),
    )
