"""The LLM labeller: one model's confidence in each tag, and another's sentiment and sources."""

from string import ascii_uppercase

import numpy as np
import pandas as pd

from undertone.annotation.codebook import label_texts
from undertone.annotation.rating import fill
from undertone.models.interface import LanguageModel
from undertone.resources import load_prompts
from undertone.status import Status
from undertone.threads.context import with_context
from undertone.threads.labelling.reference import reference_labels
from undertone.threads.scheme import NEGATIVE, SENTIMENTS, TAGS
from undertone.threads.text import normalise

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
    prompts = load_prompts("threads/prompts/labeller.yaml")
    shown = _texts(with_context(posts, window=1), examples, "sentiment")
    parents = [prompts["in_reply_to"].format(parent=text) if text else "" for text in shown.parent]
    texts = shown.assign(parent=parents).set_index("post_id")
    answers = label_texts(model, prompts["sentiment"], texts, options=SENTIMENTS, positive=NEGATIVE)

    replies = with_context(posts, min(window, len(ascii_uppercase))).query(
        "depth > 0 and text != ''"
    )
    again = replies[replies.post_id.isin(reference_labels().post_id)]
    sources, status = _choose_sources(model, replies), posts.post_id.map(answers.status)
    raw_labels = posts[["post_id"]].assign(
        labeller=NAME,
        sentiment=posts.post_id.map(answers.label),
        source_hops=sources.hops,
        shuffled_hops=_choose_sources(model, again, rng).hops,
        shuffled=posts.index.isin(again.index),
        status=status.mask((status == Status.OK) & (posts.depth > 0), sources.status).fillna(
            Status.NO_TEXT
        ),
    )
    return _confidences(answers, "sentiment"), raw_labels


def _choose_sources(
    model: LanguageModel, replies: pd.DataFrame, rng: np.random.Generator | None = None
) -> pd.DataFrame:
    """Have the model pick each reply's source from a list, and return its `hops` and `status`.

    The list runs from the oldest ancestor, or is shuffled by `rng`. It is lettered, as a tokenizer
    may not tell the option 1 from the start of 10.
    """
    template = load_prompts("threads/prompts/labeller.yaml")["source"]
    counts = replies.ancestors.map(len)
    hops = pd.Series(1, replies.index, dtype="Int64")
    status = pd.Series(Status.OK, replies.index, dtype="str")
    for count, rows in replies[counts > 1].groupby(counts[counts > 1]):
        letters = list(ascii_uppercase[:count])
        orders = [
            dict(zip(letters, rng.permutation(count) if rng else range(count)[::-1], strict=True))
            for _ in rows.index
        ]
        shown = [
            {"text": text, "candidates": "\n".join(f"{key}. {line[n]}" for key, n in order.items())}
            for text, line, order in zip(rows.text, rows.ancestors, orders, strict=True)
        ]
        choices = model.choose(fill(template, shown), letters)
        hops[rows.index] = [
            None if choice.option is None else order[choice.option] + 1
            for choice, order in zip(choices, orders, strict=True)
        ]
        status[rows.index] = [choice.status for choice in choices]
    return pd.DataFrame({"hops": hops, "status": status})


def ask_tag(model: LanguageModel, tag: str, shown: pd.DataFrame) -> pd.DataFrame:
    """Ask a model the codebook's yes-or-no question for one tag.

    Args:
        model: The labeller.
        tag: The tag.
        shown: The texts, with the columns that `with_context` adds.

    Returns:
        `label`, `confidence` and `status`, by post id.
    """
    template = load_prompts("threads/prompts/labeller.yaml")["tags"][tag]
    return label_texts(model, template, shown.set_index("post_id"))


def _texts(with_parents: pd.DataFrame, examples: pd.DataFrame, task: str) -> pd.DataFrame:
    others = examples[
        (examples.task == task) & (examples.origin == "TweetEval") & (examples.use != "fit")
    ]
    alone = pd.DataFrame({"post_id": others.text_id, "text": normalise(others.text), "parent": ""})
    return pd.concat([with_parents, alone]).query("text != ''")


def _confidences(answers: pd.DataFrame, task: str) -> pd.DataFrame:
    rows = answers[["confidence", "status"]].reset_index(names="text_id")
    return rows.assign(labeller=NAME, task=task)
