"""Draw the posts that people are to label, with known probabilities."""

from undertone.runtime.script import current_job

from undertone.threads.moves.plan import Plan
from undertone.threads.moves.sheet import draw_sample
from undertone.threads.moves.sources import SOURCES, measurements
from undertone.threads.moves.tables import SHEET_KEY

with current_job() as job:
    tables = {name: job.read_if_given(name) for name in SOURCES}
    measured = measurements(Plan(**job.params.plan), job.params.labeller, **tables)
    key = draw_sample(measured, job.params.posts, job.rng("threads_labelling_key"))
    job.write("labelling_key", SHEET_KEY, key)
