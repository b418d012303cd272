"""Every language-model call of the study, for the estimate."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from undertone.models.rehearsal import Cast
from undertone.threads.context import with_context
from undertone.threads.labelling.llm import annotate, tag_confidences
from undertone.threads.labelling.teacher import teach
from undertone.threads.prompted import draw_examples, draw_replies, prompted_predictions
from undertone.threads.scheme import EVENT_OUT, OWN, SENTIMENTS, SHIFTS
from undertone.threads.settings import ThreadsSettings
from undertone.threads.splits import posts_of


def rehearse(
    cast: Cast,
    settings: ThreadsSettings,
    posts: pd.DataFrame,
    splits: pd.DataFrame,
    examples: pd.DataFrame,
    rng_of: Callable[[str], np.random.Generator],
) -> None:
    """`rng_of` gives a job's own stream. The examples' labels are stand-ins of the same length."""
    labeller, prompted = settings.labeller, settings.prompted
    teach(cast[labeller.teacher], posts, labeller.teacher_posts, rng_of("threads_teacher"))
    if labeller.kind == "llm":
        tag_confidences(cast[labeller.teacher], posts, examples)
        annotate(
            cast[labeller.annotator], posts, examples, settings.window, rng_of("threads_annotator")
        )
    if (splits.setting == OWN).all():
        return
    shown = with_context(posts, settings.window, prompted.max_words)
    training, test = (posts_of(shown, splits, EVENT_OUT, part) for part in ("train", "test"))
    rng = rng_of("threads_prompted")
    replies = draw_replies(test, prompted.replies, rng)
    solved = training.assign(sentiment=SENTIMENTS[0], shift=SHIFTS[0], source_hops=1)
    shots = draw_examples(solved, max(prompted.shots), rng)
    for name in prompted.models:
        prompted_predictions(cast[name], replies, shots, prompted)
