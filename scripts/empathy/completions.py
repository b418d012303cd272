"""Let one model continue the Recognition items, and record its activations as it does."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.generation_side import COMPLETIONS, complete, record_completions
from undertone.papers.empathy.probes import ACTIVATIONS
from undertone.papers.empathy.settings import CompletionSettings

with current_job() as job:
    decoder, settings = job.decoder(), CompletionSettings(**job.params.settings)
    completions = complete(decoder, job.read("probe_items"), settings)
    job.write("completions", COMPLETIONS, completions)
    job.write("completion_activations", ACTIVATIONS, record_completions(decoder, completions))
