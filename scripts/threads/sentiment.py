"""Ask a language model for each post's sentiment, for the light labeller to calibrate."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.llm import (
    SENTIMENT_CONFIDENCES,
    SENTIMENT_STREAM,
    sentiment_confidences,
)

with current_job() as job:
    model = job.model()
    posts, examples, rng = job.read("posts"), job.read("examples"), job.rng(SENTIMENT_STREAM)
    table = sentiment_confidences(model, posts, examples, job.params.tweets, rng)
    job.write("sentiments", SENTIMENT_CONFIDENCES, table)
