from undertone.runtime.script import current_job

from undertone.stance.analysis.agreement import agreement
from undertone.stance.analysis.controls import given_marks, known_marks, rater_controls
from undertone.stance.analysis.tables import AGREEMENT, CONTROLS
from undertone.stance.own import read_ratings

with current_job() as job:
    items, ratings, bootstrap = (
        job.read("sample"),
        job.read("ratings"),
        job.bootstrap("stance_controls"),
    )
    if job.input.get("semeval"):
        marks = known_marks(items, job.read("semeval"), job.read("vast"))
    else:
        file = job.settings.own.file("stance_ratings")
        marks = given_marks(file and read_ratings(file, items))
    job.write("controls", CONTROLS, rater_controls(items, ratings, marks, bootstrap))
    job.write("agreement", AGREEMENT, agreement(items, ratings, bootstrap))
