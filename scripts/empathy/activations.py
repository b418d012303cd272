"""Record one model's residual stream at the last token of each probe item."""

from undertone.runtime.script import current_job

from undertone.empathy.activations import record_items
from undertone.empathy.tables import ACTIVATIONS
from undertone.models.local.decoder import Decoder

with current_job() as job:
    decoder = job.load(Decoder, job.params.model)
    job.write("activations", ACTIVATIONS, record_items(decoder, job.read("probe_items")))
