"""Record one model's residual stream at the last token of each probe item."""

from undertone.workflow.script import current_job

from undertone.models.local.decoder import Decoder
from undertone.papers.empathy.activations import record_items
from undertone.papers.empathy.tables import ACTIVATIONS

with current_job() as job:
    decoder = job.load(Decoder, job.params.model)
    job.write("activations", ACTIVATIONS, record_items(decoder, job.read("probe_items")))
