"""Calibrate each labeller's confidences, and turn its answers into each post's labels."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.labels import (
    CALIBRATION,
    CHECKS,
    LABELS,
    calibrate,
    label_with_each,
    score_checks,
    with_probabilities,
)

with current_job() as job:
    examples, confidences = job.read("examples"), job.read("confidences")
    calibration = calibrate(examples, confidences)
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
