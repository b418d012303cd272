"""Fit the light labeller's classifiers, and apply them to every post."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.labels import CONFIDENCES, RAW_LABELS
from undertone.papers.threads.labelling.light import LightLabeller

with current_job() as job:
    embedded = job.read("embeddings").set_index("text_id")
    vectors, unread = embedded.vector, embedded.index[~embedded.readable]
    sentiments = job.read_if_given("sentiments")
    labeller = LightLabeller(job.read("examples"), job.read("posts"), vectors, sentiments, unread)
    confidences, raw_labels = labeller.label(job.params.window)
    job.write("light_confidences", CONFIDENCES, confidences)
    job.write("light_readings", RAW_LABELS, raw_labels)
