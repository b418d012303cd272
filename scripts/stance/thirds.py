"""Put each labelled item in a regime, which is its third of its corpus by SICI."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.regimes import ITEM_REGIMES, assign_regimes

with current_job() as job:
    job.write("regimes", ITEM_REGIMES, assign_regimes(job.read("sample"), job.read("ratings")))
