"""Read the predictions of the user's own classifiers, and check their ids against the items."""

from undertone.workflow.script import current_job

from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.reader import read_every_item
from undertone.papers.stance.prediction import PREDICTIONS, as_baseline

with current_job() as job:
    items = read_every_item(job.read("test_items")[["item_id", "target", "text", "label"]])
    rows = read_predictions(job.own("predictions"), items)
    job.write("predictions", PREDICTIONS, as_baseline(rows, "own"))
