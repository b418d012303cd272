"""Embed the items or completions, so that their surface can be regressed out of the probes."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.probes import SURFACE, embed_items

with current_job() as job:
    encoders = (job.encoder(entry).embed for entry in job.params.encoders)
    job.write("surface", SURFACE, embed_items(job.read("texts"), encoders))
