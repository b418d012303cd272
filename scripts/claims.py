"""Give each claim of every study its verdict, from the evidence of the studies that ran."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.report.ledger import Setup, study_ledger
from undertone.report.tables import CLAIMS
from undertone.workflow.studies import PAPERS, STUDIES

with current_job() as job:
    ledgers = []
    for name in PAPERS:
        ran, own = name in job.params.studies, name in job.params.own
        setup = Setup(ran, job.params.sample_data, job.params.substitutions[name], own)
        ledgers.append(study_ledger(name, STUDIES[name].claims, job.read_if_given(name), setup))
    job.write("claims", CLAIMS, pd.concat(ledgers))
