"""Draw the posts that people are to label, with known probabilities."""

from undertone.workflow.script import current_job

from undertone.questions.moves.plan import Plan
from undertone.questions.moves.sheet import draw_sample
from undertone.questions.moves.sources import SOURCES, measurements
from undertone.questions.moves.tables import SHEET_KEY

with current_job() as job:
    tables = {name: job.read_if_given(name) for name in SOURCES}
    measured = measurements(Plan(**job.params.plan), job.params.labeller, **tables)
    key = draw_sample(measured, job.params.posts, job.rng("threads_labelling_key"))
    job.write("labelling_key", SHEET_KEY, key)
