"""Embed the posts and the labelled examples for the light labeller."""

from undertone.workflow.script import current_job

from undertone.models.local.embedding_cache import CachedEncoder
from undertone.papers.threads.context import labeller_texts
from undertone.papers.threads.embedding import (
    LABELLER_EMBEDDINGS,
    embed_texts,
    is_readable,
)

with current_job() as job:
    model = job.encoder(job.params.model)
    encoder = CachedEncoder(
        model,
        job.settings.cache_dir,
        depends_on=job.params.model,
    )
    texts = labeller_texts(job.read("posts"), job.read("examples"))
    table = embed_texts(encoder, texts).assign(readable=is_readable(model, texts))
    job.write("embeddings", LABELLER_EMBEDDINGS, table)
