from undertone.runtime.script import current_job

from undertone.empathy.activations import record_activations
from undertone.empathy.tables import ACTIVATIONS
from undertone.models.local.decoder import Decoder

with current_job() as job:
    decoder = job.load(Decoder, job.params.model)
    job.write("activations", ACTIVATIONS, record_activations(decoder, job.read("probe_items")))
