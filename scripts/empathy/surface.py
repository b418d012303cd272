from undertone.runtime.script import current_job

import numpy as np

from undertone.empathy.probe_data import as_items
from undertone.empathy.tables import SURFACE
from undertone.models.local.embeddings import SentenceEncoder

with current_job() as job:
    texts = job.read("texts").drop_duplicates("item_id")
    items = as_items(texts) if "completion" in texts else texts
    encoders = (job.load(SentenceEncoder, entry) for entry in job.params.encoders)
    vectors = np.hstack([encoder.embed(items.response) for encoder in encoders])
    job.write("surface", SURFACE, items.assign(vector=list(vectors)))
