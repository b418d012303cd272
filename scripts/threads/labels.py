"""Calibrate each labeller's confidences, and turn its answers into each post's labels."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.calibration import (
    calibrate,
    score_checks,
    with_probabilities,
)
from undertone.papers.threads.labelling.labels import label_with_each
from undertone.papers.threads.labelling.tables import CALIBRATION, CHECKS, LABELS

with current_job() as job:
    examples, confidences = job.read("examples"), job.read("confidences")
    calibration = calibrate(examples, confidences, job.params.coverage)
    labels = label_with_each(
        job.read("posts"),
        job.read("raw_labels"),
        with_probabilities(confidences, calibration),
        job.params.abstention,
        job.rng("threads_labels"),
        job.read_if_given("user_labels"),
    )
    job.write("calibration", CALIBRATION, calibration)
    job.write("labels", LABELS, labels)
    job.write("checks", CHECKS, score_checks(examples, confidences, calibration))
