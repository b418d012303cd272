from undertone.runtime.script import current_job

from undertone.threads.causal.recovery import Recovery
from undertone.threads.causal.tables import PLANTED_RESULTS
from undertone.threads.settings import LossSettings, NetworkSettings

with current_job() as job:
    model = NetworkSettings(**job.params.network), LossSettings(**job.params.loss)
    recovery = Recovery(
        job.params.size, job.params.window, job.params.k, *model, job.bootstrap("threads_planted")
    )
    job.write("planted", PLANTED_RESULTS, recovery.table())
