"""Have a language model label each post's sentiment, and choose each reply's source."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.labels import CONFIDENCES, RAW_LABELS
from undertone.papers.threads.labelling.llm import ANNOTATOR_STREAM, annotate

with current_job() as job:
    model = job.model()
    posts, examples = job.read("posts"), job.read("examples")
    confidences, raw_labels = annotate(
        model, posts, examples, job.params.window, job.rng(ANNOTATOR_STREAM)
    )
    job.write("llm_sentiment", CONFIDENCES, confidences)
    job.write("llm_readings", RAW_LABELS, raw_labels)
