"""The LLM labeller: one model's confidence in each tag, and another's sentiment and sources."""

import numpy as np
import pandas as pd

from undertone.annotation.definitions import label_texts
from undertone.models.interface import LanguageModel
from undertone.papers.threads.context import choose_sources, with_context
from undertone.papers.threads.labelling.examples import TWEETEVAL
from undertone.papers.threads.labelling.reference import reference_labels
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS, TAGS
from undertone.papers.threads.text import normalise
from undertone.resources import load_prompts
from undertone.status import Status

NAME = "llm"


def tag_confidences(
    model: LanguageModel, posts: pd.DataFrame, examples: pd.DataFrame
) -> pd.DataFrame:
    """Ask a model whether each text has each tag.

    Args:
        model: The labeller.
        posts: Whole threads. A post with no text is not asked about.
        examples: The labelled examples. TweetEval's that calibrate or check a tag are asked about
            too.

    Returns:
        Rows of `CONFIDENCES`.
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
    """Ask a model for each post's sentiment and each reply's source.

    Args:
        model: The labeller.
        posts: Whole threads.
        examples: The labelled examples. TweetEval's that check sentiment are asked about too.
        window: How many ancestors can be the source. At most 26 are listed, one for each letter.
        rng: Shuffles the ancestors of the reference set's replies, which are asked about a second
            time as a control for position bias.

    Returns:
        The confidences in negative sentiment, as rows of `CONFIDENCES`, and the rows of
        `RAW_LABELS`.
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
    """Ask a model the codebook's yes-or-no question for one tag.

    Args:
        model: The labeller.
        tag: The tag.
        shown: The texts, with the columns that `with_context` adds.

    Returns:
        `label`, `confidence` and `status`, by post id.
    """
    template = load_prompts("papers/threads/prompts/labeller.yaml")["tags"][tag]
    return label_texts(model, template, shown.set_index("post_id"))


def _texts(with_parents: pd.DataFrame, examples: pd.DataFrame, task: str) -> pd.DataFrame:
    others = examples[
        (examples.task == task) & (examples.origin == TWEETEVAL) & (examples.use != "fit")
    ]
    alone = pd.DataFrame({"post_id": others.text_id, "text": normalise(others.text), "parent": ""})
    return pd.concat([with_parents, alone]).query("text != ''")


def _confidences(answers: pd.DataFrame, task: str) -> pd.DataFrame:
    rows = answers[["confidence", "status"]].reset_index(names="text_id")
    return rows.assign(labeller=NAME, task=task)
