"""Gather the statistic behind each of the empathy paper's claims."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.analysis.evidence import all_evidence
from undertone.report.tables import EVIDENCE, evidence_table

with current_job() as job:
    names = ["decoding", "controls", "agreement", "text_change", "effects", "conditions"]
    tables = {name: job.read(name) for name in [*names, "disturbance"]}
    evidence = all_evidence(**tables, preferences=job.read_if_given("preferences"))
    job.write("evidence", EVIDENCE, evidence_table(evidence))
