"""Ask a language model for its confidence in each tag of each post."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.labels import CONFIDENCES
from undertone.papers.threads.labelling.llm import tag_confidences

with current_job() as job:
    model = job.model()
    confidences = tag_confidences(model, job.read("posts"), job.read("examples"))
    job.write("llm_tags", CONFIDENCES, confidences)
