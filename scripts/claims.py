import pandas as pd
from job import current_job

from undertone.empathy.claims import CLAIMS as EMPATHY
from undertone.report.ledger import Setup, study_ledger
from undertone.report.tables import CLAIMS
from undertone.stance.claims import CLAIMS as STANCE
from undertone.threads.claims import CLAIMS as THREADS

with current_job() as job:
    ledgers = []
    for study, claims in {"empathy": EMPATHY, "stance": STANCE, "threads": THREADS}.items():
        evidence = job.read_if_given(study)
        ran, own = study in job.params.studies, study in job.params.own
        setup = Setup(ran, job.params.sample_data, job.params.substitutions[study], own)
        ledgers.append(study_ledger(study, claims, evidence, setup))
    job.write("claims", CLAIMS, pd.concat(ledgers))
