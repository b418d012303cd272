"""A language model's reading of sentiment, which the light labeller calibrates.

Without it the light labeller's sentiment is a linear function of a sentence embedding, which is
nearly what the tree models take as their input.
"""

import numpy as np
import pandas as pd

from undertone.annotation.definitions import label_texts
from undertone.models.interface import LanguageModel
from undertone.papers.threads.labelling.examples import TWEETEVAL
from undertone.papers.threads.scheme import NEGATIVE
from undertone.papers.threads.text import normalise
from undertone.resources import load_prompts

# A small model all but never answers neutral, which the calibration finds between these two.
POLES = (NEGATIVE, "positive")


def sentiment_confidences(
    model: LanguageModel,
    posts: pd.DataFrame,
    examples: pd.DataFrame,
    tweets: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Ask a model how negative each post is, and each of a sample of TweetEval's tweets.

    The model is shown the text alone: a small one does worse when it sees the parent too.

    Args:
        model: The model.
        posts: The posts. One with no text is not asked about.
        examples: The labelled examples.
        tweets: How many of TweetEval's are drawn to fit the calibration, and how many to check it.
        rng: Draws them.

    Returns:
        The rows of `SENTIMENT_CONFIDENCES`.
    """
    human = examples[(examples.task == "sentiment") & (examples.origin == TWEETEVAL)]
    drawn = human.sample(frac=1, random_state=rng).groupby("use").head(tweets)
    texts = normalise(pd.concat([posts.set_index("post_id").text, drawn.set_index("text_id").text]))
    template = load_prompts("papers/threads/prompts/labeller.yaml")["light_sentiment"]
    shown = texts[texts != ""].to_frame()
    answers = label_texts(model, template, shown, options=POLES, positive=NEGATIVE)
    return answers.reset_index(names="text_id")
