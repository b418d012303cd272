"""Audit the user's classifiers, and answer the questions about them."""

from undertone.workflow.script import current_job

from undertone.annotation.sici.rating import RATINGS
from undertone.inputs.items.reader import ITEMS
from undertone.inputs.items.stance import MEASURES
from undertone.questions.audit.audit import TABLES, audit
from undertone.report.tables import ANSWERS
from undertone.stats.estimate import Estimate

with current_job() as job:
    if job.input.get("stance"):
        found = audit(
            job.own("stance"),
            job.own("predictions"),
            rater=job.model() if job.params.get("model") else None,
            light=job.params.get("light"),
            target=job.params.target,
            ratings=job.settings.own.file("stance_ratings"),
            seed=job.params.seed,
        )
        job.write("test_items", ITEMS, found.items)
        job.write("ratings", RATINGS, found.ratings)
    else:
        items = job.read("test_items")[["item_id", "target", "text", "label"]]
        items = items.merge(job.read_where("ratings", "rater")[["item_id", *MEASURES]], "left")
        (check,) = job.read_where("controls", "rater").query("dimension == 'sici'").itertuples()
        found = audit(items, job.own("predictions"), rater=None, rater_auc=Estimate.of(check))
    for name, table in {"answers": ANSWERS, **TABLES}.items():
        job.write(name, table, getattr(found, name))
