"""Record one model's residual stream at the last token of each probe item."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.probes import ACTIVATIONS, record_items

with current_job() as job:
    decoder = job.decoder()
    job.write("activations", ACTIVATIONS, record_items(decoder, job.read("probe_items")))
