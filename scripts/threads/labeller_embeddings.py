from undertone.runtime.script import current_job

from undertone.models.local.embeddings import SentenceEncoder
from undertone.threads.embedding import embed_texts
from undertone.threads.tables import EMBEDDINGS

with current_job() as job:
    posts = job.read("posts").set_index("post_id").text
    examples = job.read("examples").drop_duplicates("text_id").set_index("text_id").text
    encoder = job.load(SentenceEncoder, job.params.model)
    job.write("embeddings", EMBEDDINGS, embed_texts(encoder, posts.combine_first(examples)))
