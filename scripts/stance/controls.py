"""Check each rater on items that are known to differ, and compare the raters."""

from undertone.workflow.script import current_job

from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import read_every_item
from undertone.papers.stance.analysis.marks import MARKS, sici_against_marks
from undertone.papers.stance.analysis.raters import (
    AGREEMENT,
    CONTROLS,
    agreement,
    corpus_control_labels,
    own_control_labels,
    rater_controls,
)

with current_job() as job:
    items, ratings = job.read("sample"), job.read("ratings")
    bootstrap = job.bootstrap("stance_controls")
    if job.input.get("semeval"):
        labels = corpus_control_labels(items, job.read("semeval"), job.read("vast"))
    else:
        people = None
        if job.input.get("stance_ratings"):
            every = read_every_item(job.own("stance"), job.settings.own.stance_target)
            people = read_ratings(job.own("stance_ratings"), every)
        labels = own_control_labels(people)
    job.write("controls", CONTROLS, rater_controls(items, ratings, labels, bootstrap))
    job.write("agreement", AGREEMENT, agreement(items, ratings, bootstrap))
    job.write("marks", MARKS, sici_against_marks(items, ratings, labels, bootstrap))
