from job import current_job

from undertone.stance.regimes import fit_regimes
from undertone.stance.tables import FITS

with current_job() as job:
    job.write("fits", FITS, fit_regimes(job.read("outcomes"), job.params.min_share))
