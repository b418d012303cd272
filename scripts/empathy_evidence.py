import pandas as pd
from job import current_job

from undertone.empathy.evidence import coarse_controls, decodability, dose_order
from undertone.report.tables import EVIDENCE

with current_job() as job:
    controls = job.read("controls")
    evidence = [
        *decodability(job.read("decoding")),
        *coarse_controls(controls),
        *dose_order(job.read("scores"), job.read("generations"), controls, job.bootstrap()),
    ]
    job.write("evidence", EVIDENCE, pd.DataFrame(evidence))
