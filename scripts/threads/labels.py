from undertone.runtime.script import current_job

import pandas as pd

from undertone.threads.labelling.calibration import calibrate, score_checks, with_probabilities
from undertone.threads.labelling.labels import label_posts
from undertone.threads.labelling.tables import CALIBRATION, CHECKS, LABELS

with current_job() as job:
    posts, examples, confidences = map(job.read, ["posts", "examples", "confidences"])
    given = job.read_if_given("given")
    calibration = calibrate(examples, confidences, job.params.coverage)
    tags, level = with_probabilities(confidences, calibration), job.params.abstention
    labels = [
        label_posts(
            posts, readings, tags[tags.labeller == name], level, job.rng("threads_labels"), given
        )
        for name, readings in job.read("readings").groupby("labeller")
    ]
    job.write("calibration", CALIBRATION, calibration)
    job.write("labels", LABELS, pd.concat(labels))
    job.write("checks", CHECKS, score_checks(examples, confidences, calibration))
