"""Run one prompted language model on the test replies, with more or less of the thread."""

from undertone.workflow.script import current_job

from undertone.papers.threads.analysis.scoring import PREDICTIONS
from undertone.papers.threads.labelling.layer import layer_targets
from undertone.papers.threads.prompted import (
    PROMPTED_STREAM,
    draw_inputs,
    prompted_predictions,
    with_source_ids,
)
from undertone.papers.threads.settings import PromptedSettings

with current_job() as job:
    settings = PromptedSettings(models=[], **job.params.settings)
    posts = job.read("posts")
    labels = layer_targets(posts, job.params.window)
    rng = job.rng(PROMPTED_STREAM)  # the same replies and examples for every model
    inputs = draw_inputs(posts, job.read("splits"), labels, job.params.window, settings, rng)
    table = prompted_predictions(job.model(), *inputs, settings)
    job.write("predictions", PREDICTIONS, with_source_ids(table, posts))
