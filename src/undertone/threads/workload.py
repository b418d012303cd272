"""Every language-model call of the study, for the estimate."""

import pandas as pd

from undertone.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.stats.streams import random_stream
from undertone.threads.context import with_context
from undertone.threads.labelling.llm import annotate, tag_confidences
from undertone.threads.labelling.teacher import teach
from undertone.threads.prompted import draw_examples, draw_replies, prompted_predictions
from undertone.threads.scheme import EVENT_OUT, OWN, SENTIMENTS, SHIFTS
from undertone.threads.settings import ThreadsSettings
from undertone.threads.splits import posts_of


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ThreadsSettings,
    posts: pd.DataFrame,
    splits: pd.DataFrame,
    examples: pd.DataFrame,
) -> None:
    """The examples' labels are stand-ins of the same length."""
    labeller, prompted = settings.labeller, settings.prompted
    teach(
        models[labeller.teacher],
        posts,
        labeller.teacher_posts,
        random_stream(run.seed, "threads_teacher"),
    )
    if labeller.kind == "llm":
        tag_confidences(models[labeller.teacher], posts, examples)
        annotate(
            models[labeller.annotator],
            posts,
            examples,
            settings.window,
            random_stream(run.seed, "threads_annotator"),
        )
    if (splits.setting == OWN).all():
        return
    shown = with_context(posts, settings.window, prompted.max_words)
    training, test = (posts_of(shown, splits, EVENT_OUT, part) for part in ("train", "test"))
    rng = random_stream(run.seed, "threads_prompted")
    replies = draw_replies(test, prompted.replies, rng)
    solved = training.assign(sentiment=SENTIMENTS[0], shift=SHIFTS[0], source_hops=1)
    shots = draw_examples(solved, max(prompted.shots), rng)
    for name in prompted.models:
        prompted_predictions(models[name], replies, shots, prompted)
