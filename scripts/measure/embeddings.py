"""Embed every text, to help predict people's label of it."""

from undertone.workflow.script import current_job

from undertone.questions.measure.own import EMBEDDINGS

with current_job() as job:
    texts = job.read("texts")
    vectors = list(job.encoder(job.params.model).embed(texts.text)) if len(texts) else []
    job.write("embeddings", EMBEDDINGS, texts.assign(vector=vectors))
