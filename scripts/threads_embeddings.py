from job import current_job

from undertone.models.embeddings import SentenceEncoder
from undertone.threads.embedding import embed_texts
from undertone.threads.tables import EMBEDDINGS

with current_job() as job:
    posts = job.read("posts").set_index("post_id")
    used = posts.text[posts.thread_id.isin(job.read("splits").thread_id)]
    job.write(
        "embeddings", EMBEDDINGS, embed_texts(job.load(SentenceEncoder, job.params.model), used)
    )
