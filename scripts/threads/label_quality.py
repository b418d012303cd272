from undertone.runtime.script import current_job

from undertone.threads.labelling.quality import label_quality
from undertone.threads.labelling.tables import QUALITY

with current_job() as job:
    checks, labels, readings, posts = map(job.read, ["checks", "labels", "readings", "posts"])
    window, given = job.params.window, job.read_if_given("given")
    quality = label_quality(
        checks, labels, readings, posts, window, job.bootstrap("threads_label_quality"), given
    )
    job.write("label_quality", QUALITY, quality)
