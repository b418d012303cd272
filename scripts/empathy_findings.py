from job import current_job

from undertone.empathy.findings import HEADLINES, SAYS
from undertone.report.findings import findings, load_tables
from undertone.report.tables import FINDINGS

with current_job() as job:
    job.write("findings", FINDINGS, findings(load_tables(job.input), SAYS, HEADLINES))
