"""Measure the embedding distance from each steered reply to its unsteered one."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.analysis.text_change import DISTANCES, distances

with current_job() as job:
    encoder = job.encoder(job.params.encoder)
    by_model = job.read("generations").groupby("model", sort=False)
    measured = pd.concat(distances(replies, encoder.embed) for _, replies in by_model)
    job.write("distances", DISTANCES, measured)
