from job import current_job

from undertone.threads.metrics import score_models
from undertone.threads.tables import METRICS

with current_job() as job:
    predictions, posts, labels, splits = map(job.read, ["predictions", "posts", "labels", "splits"])
    job.write(
        "metrics", METRICS, score_models(predictions, posts, labels, splits, job.params.window)
    )
