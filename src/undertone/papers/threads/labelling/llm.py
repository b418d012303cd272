"""What language models are asked in order to label posts.

The LLM labeller is one model's confidence in each tag, and another's sentiment and sources. The
light labeller may take a model's reading of sentiment.
"""

import numpy as np
import pandas as pd

from undertone.annotation.definitions import label_texts
from undertone.models.interface import LanguageModel
from undertone.papers.threads.context import choose_sources, normalise, with_context
from undertone.papers.threads.labelling.examples import TWEETEVAL, reference_labels
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS, TAGS
from undertone.resources import load_prompts
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.status import Status

ANNOTATOR_STREAM = "threads_annotator"  # shared with the estimate's dry run, to make the same calls
NAME = "llm"

SENTIMENT_CONFIDENCES = Table(
    "A language model's confidence that a text is negative and not positive, which the light "
    "labeller takes as a feature.",
    key=("text_id",),
    columns={"text_id": TEXT, "confidence": Nullable(NUMBER), "status": TEXT},
)
# A small model all but never answers neutral, which the labeller finds between these two.
POLES = (NEGATIVE, "positive")


def tag_confidences(
    model: LanguageModel, posts: pd.DataFrame, examples: pd.DataFrame
) -> pd.DataFrame:
    """Ask a model whether each text has each tag, as rows of `CONFIDENCES`.

    The texts are the posts that have one, and TweetEval's examples that calibrate or check the tag.
    """
    tables, with_parents = [], with_context(posts, window=1)
    for tag in TAGS:
        shown = _texts(with_parents, examples, tag)
        tables.append(_confidences(ask_tag(model, tag, shown), tag))
    return pd.concat(tables, ignore_index=True)


def annotate(
    model: LanguageModel,
    posts: pd.DataFrame,
    examples: pd.DataFrame,
    window: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ask a model for each post's sentiment and each reply's source, among up to 26 ancestors.

    It gives the `CONFIDENCES` in negative sentiment, which include TweetEval's examples that check
    it, and the `RAW_LABELS`. The reference set's replies are asked about a second time with their
    ancestors shuffled, as a control for position bias.
    """
    prompts = load_prompts("papers/threads/prompts/labeller.yaml")
    shown = _texts(with_context(posts, window=1), examples, "sentiment")
    parents = [prompts["in_reply_to"].format(parent=text) if text else "" for text in shown.parent]
    texts = shown.assign(parent=parents).set_index("post_id")
    answers = label_texts(model, prompts["sentiment"], texts, options=SENTIMENTS, positive=NEGATIVE)

    replies = with_context(posts, window).query("depth > 0 and text != ''")
    again = replies[replies.post_id.isin(reference_labels().post_id)]
    sources = choose_sources(model, prompts["source"], replies)
    status = posts.post_id.map(answers.status)
    raw_labels = posts[["post_id"]].assign(
        labeller=NAME,
        sentiment=posts.post_id.map(answers.label),
        source_hops=sources.hops.mask(status == Status.UNKNOWN_TOKENS),
        shuffled_hops=choose_sources(model, prompts["source"], again, rng=rng).hops,
        shuffled=posts.index.isin(again.index),
        status=status.mask((status == Status.OK) & (posts.depth > 0), sources.status).fillna(
            Status.NO_TEXT
        ),
    )
    return _confidences(answers, "sentiment"), raw_labels


def ask_tag(model: LanguageModel, tag: str, shown: pd.DataFrame) -> pd.DataFrame:
    """Ask one tag's yes-or-no question of texts from `with_context`, and index answers by id."""
    template = load_prompts("papers/threads/prompts/labeller.yaml")["tags"][tag]
    return label_texts(model, template, shown.set_index("post_id"))


def sentiment_confidences(
    model: LanguageModel, posts: pd.DataFrame, examples: pd.DataFrame
) -> pd.DataFrame:
    """Ask a model how negative each post is, and each of TweetEval's examples of sentiment.

    The model is shown the text alone, as a small one does worse when it sees the parent too.
    """
    tweets = examples[(examples.task == "sentiment") & (examples.origin == TWEETEVAL)]
    texts = pd.concat([posts.set_index("post_id").text, tweets.set_index("text_id").text])
    prompts = load_prompts("papers/threads/prompts/labeller.yaml")
    shown = normalise(texts).to_frame().query("text != ''")
    answers = label_texts(
        model,
        prompts["light_sentiment"],
        shown,
        options=POLES,
        positive=NEGATIVE,
        premise="{text}",
        hypotheses=[prompts["light_hypothesis"]],
    )
    return answers.reset_index(names="text_id")


def _texts(with_parents: pd.DataFrame, examples: pd.DataFrame, task: str) -> pd.DataFrame:
    others = examples[
        (examples.task == task) & (examples.origin == TWEETEVAL) & (examples.use != "fit")
    ]
    alone = pd.DataFrame({"post_id": others.text_id, "text": normalise(others.text), "parent": ""})
    return pd.concat([with_parents, alone]).query("text != ''")


def _confidences(answers: pd.DataFrame, task: str) -> pd.DataFrame:
    rows = answers[["confidence", "status"]].reset_index(names="text_id")
    return rows.assign(labeller=NAME, task=task)
