"""Check each rater on items that are known to differ, and measure the raters' agreement."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.agreement import agreement
from undertone.papers.stance.analysis.controls import (
    corpus_control_labels,
    own_control_labels,
    rater_controls,
)
from undertone.papers.stance.analysis.tables import AGREEMENT, CONTROLS
from undertone.papers.stance.own import read_ratings, run_items

with current_job() as job:
    items, ratings = job.read("sample"), job.read("ratings")
    bootstrap = job.bootstrap("stance_controls")
    if job.input.get("semeval"):
        labels = corpus_control_labels(items, job.read("semeval"), job.read("vast"))
    else:
        file = job.settings.own.file("stance_ratings")
        labels = own_control_labels(file and read_ratings(file, run_items(job.settings.own, items)))
    job.write("controls", CONTROLS, rater_controls(items, ratings, labels, bootstrap))
    job.write("agreement", AGREEMENT, agreement(items, ratings, bootstrap))
