"""Embed the posts and the labelled examples for the light labeller."""

from undertone.runtime.script import current_job

from undertone.models.local.embedding_cache import CachedEncoder
from undertone.models.local.embeddings import SentenceEncoder
from undertone.threads.embedding import embed_texts, labeller_texts
from undertone.threads.tables import EMBEDDINGS

with current_job() as job:
    encoder = CachedEncoder(
        job.load(SentenceEncoder, job.params.model),
        job.settings.cache_dir,
        depends_on=[job.params.model, job.params.encoder_code],
    )
    texts = labeller_texts(job.read("posts"), job.read("examples"))
    job.write("embeddings", EMBEDDINGS, embed_texts(encoder, texts))
