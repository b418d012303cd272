from job import current_job

from undertone.threads.quality import label_quality
from undertone.threads.tables import LABEL_QUALITY

with current_job() as job:
    examples, checks, labels, posts = map(job.read, ["examples", "checks", "labels", "posts"])
    quality = label_quality(examples, checks, labels, posts, job.bootstrap())
    job.write("quality", LABEL_QUALITY, quality)
