"""A language model's labels, for the tags that no public corpus labels."""

import numpy as np
import pandas as pd

from undertone.models.interface import LanguageModel
from undertone.models.rating import fill
from undertone.resources import load_prompts
from undertone.threads.examples import NO, YES
from undertone.threads.text import normalise


def teach(
    model: LanguageModel, posts: pd.DataFrame, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Examples for the light labeller, from at most `size` posts of the training events."""
    texts = normalise(posts.set_index("post_id").text)
    drawn = posts[posts.split == "train"].sample(frac=1, random_state=rng).head(size)
    shown = pd.DataFrame({"text": drawn.post_id.map(texts), "root": drawn.thread_id.map(texts)})
    examples = []
    for tag, template in load_prompts("threads/prompts/teacher.yaml").items():
        choices = model.choose(fill(template, shown.to_dict("records")), [YES, NO])
        labels, statuses = [c.option for c in choices], [c.status for c in choices]
        examples.append(drawn.assign(task=tag, label=labels, status=statuses))
    origin = f"model-labelled by {model.spec.name}"
    return (
        pd.concat(examples).rename(columns={"post_id": "text_id"}).assign(origin=origin, use="fit")
    )
