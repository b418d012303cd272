"""Measure each facet's classifier on the test seekers, beside the majority class."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.held_out import METRICS, held_out_metrics

with current_job() as job:
    predictions, history, splits, items = map(
        job.read, ["predictions", "history", "splits", "probe_items"]
    )
    metrics = held_out_metrics(
        predictions, history, splits, items, job.bootstrap("empathy_classifier_metrics")
    )
    job.write("classifier_metrics", METRICS, metrics)
