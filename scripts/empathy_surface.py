import numpy as np
from job import current_job

from undertone.empathy.tables import SURFACE
from undertone.models.embeddings import SentenceEncoder

with current_job() as job:
    items = job.read("probe_items").drop_duplicates("item_id")
    encoders = (job.load(SentenceEncoder, entry) for entry in job.params.encoders)
    vectors = np.hstack([encoder.embed(items.response) for encoder in encoders])
    job.write("surface", SURFACE, items.assign(vector=list(vectors)))
