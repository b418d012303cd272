from undertone.runtime.script import current_job

from undertone.models.local.embeddings import SentenceEncoder
from undertone.models.local.encoder import TokenEncoder
from undertone.threads.embedding import embed_texts, tokenize_texts
from undertone.threads.tables import EMBEDDINGS

with current_job() as job:
    posts = job.read("posts").set_index("post_id")
    used = posts.text[posts.thread_id.isin(job.read("splits").thread_id)]
    if job.params.max_tokens:
        table = tokenize_texts(
            job.load(TokenEncoder, job.params.model), used, job.params.max_tokens
        )
    else:
        table = embed_texts(job.load(SentenceEncoder, job.params.model), used)
    job.write("embeddings", EMBEDDINGS, table)
