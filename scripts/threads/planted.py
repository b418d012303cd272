"""Run the estimators on simulated trees whose effects and sources are known."""

from undertone.workflow.script import current_job

from undertone.papers.threads.causal.planted import PlantedEffectCheck
from undertone.papers.threads.causal.simulator import PLANTED_RESULTS
from undertone.papers.threads.settings import LossSettings, NetworkSettings

with current_job() as job:
    check = PlantedEffectCheck(
        threads=job.params.size,
        window=job.params.window,
        k=job.params.k,
        network=NetworkSettings(**job.params.network),
        loss=LossSettings(**job.params.loss),
        bootstrap=job.bootstrap("threads_planted"),
    )
    job.write("planted", PLANTED_RESULTS, check.table())
