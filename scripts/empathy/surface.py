"""Embed the items or completions, so that their surface can be regressed out of the probes."""

from undertone.runtime.script import current_job

from undertone.empathy.probes import embed_items
from undertone.empathy.tables import SURFACE
from undertone.models.local.embeddings import SentenceEncoder

with current_job() as job:
    encoders = (job.load(SentenceEncoder, entry).embed for entry in job.params.encoders)
    job.write("surface", SURFACE, embed_items(job.read("texts"), encoders))
