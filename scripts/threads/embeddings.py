"""Embed the posts for the tree models, or tokenize them if the encoder is to be fine-tuned."""

from undertone.workflow.script import current_job

from undertone.models.local.embedding_cache import CachedEncoder
from undertone.papers.threads.embedding import EMBEDDINGS, embed_texts, split_texts, tokenize_texts

with current_job() as job:
    texts = split_texts(job.read("posts"), job.read("splits"))
    if job.params.max_tokens:
        tokenizer = job.token_encoder(job.params.model)
        table = tokenize_texts(tokenizer, texts, job.params.max_tokens)
    else:
        encoder = CachedEncoder(
            job.encoder(job.params.model),
            job.settings.cache_dir,
            depends_on=job.params.model,
        )
        table = embed_texts(encoder, texts)
    job.write("embeddings", EMBEDDINGS, table)
