"""Let one model continue the Recognition items, and record its activations as it does."""

from undertone.runtime.script import current_job

from undertone.empathy.activations import complete, record_completions
from undertone.empathy.tables import ACTIVATIONS, COMPLETIONS
from undertone.models.local.decoder import Decoder

with current_job() as job:
    decoder = job.language_model(Decoder)
    completions = complete(decoder, job.read("probe_items"), job.params.max_new_tokens)
    job.write("completions", COMPLETIONS, completions)
    job.write("completion_activations", ACTIVATIONS, record_completions(decoder, completions))
