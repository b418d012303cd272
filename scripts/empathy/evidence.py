from undertone.runtime.script import current_job

from undertone.empathy.analysis import evidence
from undertone.report.evidence import evidence_table
from undertone.report.tables import EVIDENCE

with current_job() as job:
    controls = job.read("controls")
    rows = [
        *evidence.decodability(job.read("decoding")),
        *evidence.coarse_controls(controls),
        *evidence.judges_agree(job.read("agreement"), controls),
        *evidence.rewriting(job.read("text_change")),
        *evidence.score_changes(job.read("effects"), controls, job.read("conditions")),
    ]
    if job.input.get("preferences"):
        rows += evidence.perception(job.read("preferences"))
    job.write("evidence", EVIDENCE, evidence_table(rows))
