"""Ask a language model for each post's sentiment, as a feature of the light labeller."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.llm import (
    SENTIMENT_CONFIDENCES,
    sentiment_confidences,
)

with current_job() as job:
    table = sentiment_confidences(job.model(), job.read("posts"), job.read("examples"))
    job.write("sentiments", SENTIMENT_CONFIDENCES, table)
