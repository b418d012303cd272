"""Audit the user's classifiers, and answer the questions about them."""

from undertone.workflow.script import current_job

from undertone.annotation.sici.index import MEASURES
from undertone.papers.stance.own import read_predictions, read_ratings, run_items
from undertone.questions.audit.audit import audit_of, scored_items
from undertone.questions.audit.rater_check import check_rater
from undertone.questions.audit.tables import TABLES
from undertone.report.tables import ANSWERS
from undertone.stats.estimate import Estimate

with current_job() as job:
    every = run_items(job.settings.own, job.read("test_items"))
    predictions = read_predictions(job.own("predictions"), every)
    items = scored_items(every, predictions)
    if "sici" not in items:
        items = items.merge(job.read("ratings")[["item_id", *MEASURES]], "left", "item_id")
    if job.input.get("controls"):
        controls = job.read("controls").set_index(["rater", "dimension"])
        auc = Estimate.of(controls.loc[(job.params.rater, "sici"), :])
    else:
        file = job.settings.own.file("stance_ratings")
        auc = check_rater(items, file and read_ratings(file, every), job.params.seed)
    audit = audit_of(items, predictions, auc)
    for name, table in {"answers": ANSWERS, **TABLES}.items():
        job.write(name, table, getattr(audit, name))
