from job import current_job

from undertone.stance.analysis.agreement import agreement
from undertone.stance.analysis.controls import known_marks, rater_controls
from undertone.stance.analysis.tables import AGREEMENT, CONTROLS

with current_job() as job:
    items, ratings, bootstrap = job.read("sample"), job.read("ratings"), job.bootstrap()
    marks = known_marks(items, job.read("semeval"), job.read("vast"))
    job.write("controls", CONTROLS, rater_controls(items, ratings, marks, bootstrap))
    job.write("agreement", AGREEMENT, agreement(items, ratings, bootstrap))
