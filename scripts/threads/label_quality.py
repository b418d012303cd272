"""Check the layer, and each labeller, against labels that they never saw."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.threads.labelling.quality import QUALITY, label_quality, layer_quality

with current_job() as job:
    checks, labels, raw_labels, posts = map(job.read, ["checks", "labels", "raw_labels", "posts"])
    user_labels, bootstrap = (
        job.read_if_given("user_labels"),
        job.bootstrap("threads_label_quality"),
    )
    quality = label_quality(
        checks, labels, raw_labels, posts, job.params.window, bootstrap, user_labels
    )
    if (annotations := job.read_if_given("annotations")) is not None:
        of_layer = layer_quality(posts, annotations, job.params.window, bootstrap)
        quality = pd.concat([of_layer, quality])
    job.write("label_quality", QUALITY, quality)
