"""Every language-model call of the study, for the estimate."""

from functools import partial

import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.papers.threads.labelling.layer import layer_targets
from undertone.papers.threads.labelling.llm import (
    ANNOTATOR_STREAM,
    annotate,
    sentiment_confidences,
    tag_confidences,
)
from undertone.papers.threads.prompted import PROMPTED_STREAM, draw_inputs, prompted_predictions
from undertone.papers.threads.scheme import OWN
from undertone.papers.threads.settings import ThreadsSettings
from undertone.papers.threads.study import trains_models
from undertone.stats.bootstrap import random_stream

# Of a tree model: its usual epochs, what training on a post costs, and how many posts' work the
# simulated worlds are for each of `planted_threads`. The last two are fitted to `laptop`'s times.
EPOCHS, OPERATIONS_A_POST, PLANTED_POSTS = 8, 4e6, 400


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ThreadsSettings,
    **tables: pd.DataFrame,
) -> None:
    """Make every language-model call of the study, on models that only count them.

    The tables are the `posts` that the labeller reads, the threads' `splits` and the labeller's
    `examples`, or none if the run needs none of the study's labels.
    """
    if tables:
        _study_calls(models, run, settings, tables["posts"], tables["splits"], tables["examples"])
        _other_work(models, run, settings, tables["posts"], tables["splits"], tables["examples"])


def _other_work(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ThreadsSettings,
    posts: pd.DataFrame,
    splits: pd.DataFrame,
    examples: pd.DataFrame,
) -> None:
    """Count the embeddings and the training, for the time that the run takes."""
    models[settings.labeller.encoder].read(pd.concat([posts.text, examples.text]).dropna().unique())
    if not trains_models(run.own):
        return
    runs = 2 if run.own.threads else 2 + len(settings.baselines) + len(settings.ablations)
    runs *= settings.seeds + settings.in_domain_seeds * settings.splits.in_domain
    # A user's posts are not among these tables, and are taken to be as many as the labeller's.
    used = posts.text if run.own.threads else posts.text[posts.thread_id.isin(splits.thread_id)]
    passes = 3 * EPOCHS * runs if settings.fine_tuning.enabled else 1
    models[settings.encoder].read(used.dropna(), passes)
    trained = runs * len(used) + PLANTED_POSTS * settings.planted_threads
    models.other_operations += trained * EPOCHS * OPERATIONS_A_POST


def _study_calls(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ThreadsSettings,
    posts: pd.DataFrame,
    splits: pd.DataFrame,
    examples: pd.DataFrame,
) -> None:
    labeller, prompted = settings.labeller, settings.prompted
    stream = partial(random_stream, run.seed)
    if labeller.sentiment:
        sentiment_confidences(models[labeller.sentiment], posts, examples)
    if labeller.kind == "llm":
        tag_confidences(models[labeller.teacher], posts, examples)
        annotator = models[labeller.annotator]
        annotate(annotator, posts, examples, settings.window, stream(ANNOTATOR_STREAM))
    if (splits.setting == OWN).all():
        return
    labels = layer_targets(posts, settings.window)
    inputs = draw_inputs(posts, splits, labels, settings.window, prompted, stream(PROMPTED_STREAM))
    for name in prompted.models:
        prompted_predictions(models[name], *inputs, prompted)
