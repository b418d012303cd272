"""A language model's labels, for the tags that no public corpus labels."""

import numpy as np
import pandas as pd

from undertone.models.interface import LanguageModel
from undertone.papers.threads.context import with_context
from undertone.papers.threads.labelling.llm import ask_tag
from undertone.papers.threads.labelling.reference import reference_labels

TEACHER_TAGS = ("claim", "authority", "derailment")


def teacher_examples(
    model: LanguageModel, posts: pd.DataFrame, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Have a language model label training examples for the light labeller.

    Args:
        model: The teacher.
        posts: Whole threads. Only the training events' posts outside the reference set are drawn.
        size: The most posts to label.
        rng: Draws them.

    Returns:
        The rows of `TEACHER`, one for each post and each of `TEACHER_TAGS`.
    """
    shown = with_context(posts[posts.split == "train"], window=1)
    usable = shown[(shown.text != "") & ~shown.post_id.isin(reference_labels().post_id)]
    drawn = usable.sample(frac=1, random_state=rng).head(size)
    examples = [
        drawn.join(ask_tag(model, tag, drawn), "post_id").assign(task=tag) for tag in TEACHER_TAGS
    ]
    origin = f"model-labelled by {model.spec.name}"
    return (
        pd.concat(examples).rename(columns={"post_id": "text_id"}).assign(origin=origin, use="fit")
    )
