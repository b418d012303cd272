"""Audit the user's classifiers, and answer the questions about them."""

from undertone.runtime.script import current_job

from undertone.report.tables import ANSWERS
from undertone.stance.audit.audit import audit_of
from undertone.stance.audit.tables import TABLES
from undertone.stance.own import read_predictions

with current_job() as job:
    items = job.read("test_items")
    predictions = read_predictions(job.own("predictions"), items)
    rated = items.merge(job.read("ratings"), "left")
    audit = audit_of(rated, predictions, job.bootstrap("stance_audit"))
    for name, table in {"answers": ANSWERS, **TABLES}.items():
        job.write(name, table, getattr(audit, name))
