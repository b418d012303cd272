import pandas as pd
from job import current_job

from undertone.threads.labelling.quality import source_quality, task_quality
from undertone.threads.labelling.tables import QUALITY

with current_job() as job:
    posts, checks, labels = map(job.read, ["posts", "checks", "labels"])
    rows, bootstrap = [], job.bootstrap()
    for name, readings in job.read("readings").groupby("labeller"):
        own = checks[checks.labeller == name], labels[labels.labeller == name]
        sources = source_quality(
            readings, posts, job.params.window, bootstrap, job.read_if_given("given")
        )
        rows += [
            row | {"labeller": name} for row in (*task_quality(*own, posts, bootstrap), *sources)
        ]
    job.write("label_quality", QUALITY, pd.DataFrame(rows))
