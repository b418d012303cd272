import pandas as pd
from job import current_job

from undertone.report.tables import EVIDENCE
from undertone.stance.evidence import weight_independence

with current_job() as job:
    evidence = weight_independence(job.read("sample"), job.read("ratings"), job.bootstrap())
    job.write("evidence", EVIDENCE, pd.DataFrame(evidence))
