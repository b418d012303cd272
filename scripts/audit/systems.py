"""Audit the user's classifiers, and answer the questions about them."""

from undertone.workflow.script import current_job

from undertone.annotation.sici.rating import RATINGS
from undertone.inputs.items.reader import ITEMS
from undertone.inputs.items.stance import MEASURES
from undertone.questions.audit.audit import TABLES, audit
from undertone.questions.audit.gold import FIRST_SUSPECTS, SHOWN_SUSPECTS
from undertone.report.tables import ANSWERS
from undertone.stats.estimate import Estimate

with current_job() as job:
    own, params = job.settings.own, job.params
    how = {
        "predictions": own.file("predictions"),
        "model": [job.classifier(entry["name"]) for entry in params.classifiers],
        "encoder": params.encoder and job.encoder(params.encoder),
        "rater": params.model and job.model(),
        "seed": params.seed,
    }
    if items := own.file("audit") or own.file("stance"):
        ratings = own.file("stance_ratings")
        found = audit(items, **how, light=params.light, target=params.target, ratings=ratings)
        job.write("test_items", ITEMS, found.items)
        job.write("ratings", RATINGS, found.ratings)
    else:
        rated = job.read("test_items")[["item_id", "target", "text", "label"]]
        rated = rated.merge(job.read_where("ratings", "rater")[["item_id", *MEASURES]], "left")
        (check,) = job.read_where("controls", "rater").query("dimension == 'sici'").itertuples()
        found = audit(rated, **how, rater_auc=Estimate.of(check))
    job.write("answers", ANSWERS, found.answers.assign(study=params.study))
    job.write("first_suspects", FIRST_SUSPECTS, found.suspect_labels.head(SHOWN_SUSPECTS))
    for name, table in TABLES.items():
        job.write(name, table, getattr(found, name))
