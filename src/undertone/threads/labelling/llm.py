"""The LLM labeller: one model's confidence in each tag, and another's sentiment and sources."""

import math
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd

from undertone.annotation.rating import fill
from undertone.models.interface import Choice, LanguageModel
from undertone.resources import load_prompts
from undertone.status import Status
from undertone.threads.context import with_context
from undertone.threads.labelling.examples import NO, YES
from undertone.threads.labelling.reference import reference_labels
from undertone.threads.scheme import NEGATIVE, SENTIMENTS, TAGS
from undertone.threads.text import normalise

NAME = "llm"


def tag_confidences(
    model: LanguageModel, posts: pd.DataFrame, examples: pd.DataFrame
) -> pd.DataFrame:
    """For `posts`, and for the examples that calibrate or check a tag."""
    tables = []
    for tag in TAGS:
        shown = _texts(posts, examples, tag)
        choices = ask_tag(model, tag, shown)
        tables.append(_confidences(shown, tag, choices, YES))
    return pd.concat(tables, ignore_index=True)


def annotate(
    model: LanguageModel,
    posts: pd.DataFrame,
    examples: pd.DataFrame,
    window: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Confidences in negative sentiment, and each post's sentiment and source."""
    prompts = load_prompts("threads/prompts/labeller.yaml")
    shown = _texts(posts, examples, "sentiment")
    parents = [prompts["in_reply_to"].format(parent=text) if text else "" for text in shown.parent]
    rows = shown.assign(parent=parents).to_dict("records")
    choices = model.choose(fill(prompts["sentiment"], rows), SENTIMENTS)
    felt = pd.Series([choice.option for choice in choices], shown.post_id, dtype="str")
    statuses = pd.Series([choice.status for choice in choices], shown.post_id, dtype="str")

    replies = with_context(posts, min(window, len(ascii_uppercase))).query(
        "depth > 0 and text != ''"
    )
    again = replies[replies.post_id.isin(reference_labels().post_id)]
    sources, status = choose_sources(model, replies), posts.post_id.map(statuses)
    readings = posts[["post_id"]].assign(
        labeller=NAME,
        sentiment=posts.post_id.map(felt),
        source_hops=sources.hops,
        shuffled_hops=choose_sources(model, again, rng).hops,
        shuffled=posts.index.isin(again.index),
        status=status.mask((status == Status.OK) & (posts.depth > 0), sources.status).fillna(
            Status.NO_TEXT
        ),
    )
    return _confidences(shown, "sentiment", choices, NEGATIVE), readings


def choose_sources(
    model: LanguageModel, replies: pd.DataFrame, rng: np.random.Generator | None = None
) -> pd.DataFrame:
    """The hops to an ancestor that is chosen from a list: oldest first, or with `rng` shuffled.

    The list is lettered, as a tokenizer may not tell the option 1 from the start of 10.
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


def ask_tag(model: LanguageModel, tag: str, shown: pd.DataFrame) -> list[Choice]:
    template = load_prompts("threads/prompts/labeller.yaml")["tags"][tag]
    return model.choose(fill(template, shown.to_dict("records")), [YES, NO])


def _texts(posts: pd.DataFrame, examples: pd.DataFrame, task: str) -> pd.DataFrame:
    others = examples[
        (examples.task == task) & (examples.origin == "TweetEval") & (examples.use != "fit")
    ]
    alone = pd.DataFrame({"post_id": others.text_id, "text": normalise(others.text), "parent": ""})
    return pd.concat([with_context(posts, window=1), alone]).query("text != ''")


def _confidences(
    shown: pd.DataFrame, task: str, choices: Sequence[Choice], of: str
) -> pd.DataFrame:
    """A model that gives no probabilities is sure, or sure not."""

    def confidence(choice: Choice) -> float:
        if choice.option is None:
            return math.nan
        return choice.probabilities[of] if choice.probabilities else float(choice.option == of)

    columns = {"confidence": list(map(confidence, choices)), "status": [c.status for c in choices]}
    return pd.DataFrame({"labeller": NAME, "task": task, "text_id": shown.post_id.array, **columns})
