"""Read the predictions of the user's own classifiers, and check their ids against the items."""

from undertone.workflow.script import current_job

from undertone.papers.stance.own import read_predictions, run_items
from undertone.papers.stance.tables import PREDICTIONS

with current_job() as job:
    items = run_items(job.settings.own, job.read("test_items"))
    rows = read_predictions(job.own("predictions"), items)
    job.write("predictions", PREDICTIONS, rows)
