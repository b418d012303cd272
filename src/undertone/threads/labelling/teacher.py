"""A language model's labels, for the tags that no public corpus labels."""

import numpy as np
import pandas as pd

from undertone.models.interface import LanguageModel
from undertone.threads.context import with_context
from undertone.threads.labelling.llm import ask_tag
from undertone.threads.labelling.reference import reference_labels

TAUGHT = ("claim", "authority", "derailment")


def teach(
    model: LanguageModel, posts: pd.DataFrame, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Examples for the light labeller, from at most `size` posts of the training events."""
    shown = with_context(posts[posts.split == "train"], window=1)
    usable = shown[(shown.text != "") & ~shown.post_id.isin(reference_labels().post_id)]
    drawn = usable.sample(frac=1, random_state=rng).head(size)
    examples = []
    for tag in TAUGHT:
        choices = ask_tag(model, tag, drawn)
        labels, statuses = [c.option for c in choices], [c.status for c in choices]
        examples.append(drawn.assign(task=tag, label=labels, status=statuses))
    origin = f"model-labelled by {model.spec.name}"
    return (
        pd.concat(examples).rename(columns={"post_id": "text_id"}).assign(origin=origin, use="fit")
    )
