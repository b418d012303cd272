"""What language models are asked in order to label posts.

The LLM labeller is one model's confidence in each tag, and another's sentiment and sources. The
light labeller takes a teacher's examples, and may take a model's reading of sentiment.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from undertone.annotation.definitions import label_texts
from undertone.models.interface import LanguageModel
from undertone.papers.threads.context import choose_sources, normalise, with_context
from undertone.papers.threads.labelling.examples import EXAMPLES, TWEETEVAL, reference_labels
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS, TAGS
from undertone.resources import load_prompts
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.status import Status

# The random streams that a script and the estimate's dry run share, to make the same calls.
TEACHER_STREAM, ANNOTATOR_STREAM = "threads_teacher", "threads_annotator"
SENTIMENT_STREAM = "threads_sentiment"
NAME = "llm"

TEACHER = replace(
    EXAMPLES,
    description="Model-labelled training posts, for the tags that no public corpus labels.",
    columns={**EXAMPLES.columns, "label": Nullable(TEXT), "status": TEXT},
)
SENTIMENT_CONFIDENCES = Table(
    "A language model's confidence that a text is negative and not positive, which the light "
    "labeller calibrates.",
    key=("text_id",),
    columns={"text_id": TEXT, "confidence": Nullable(NUMBER), "status": TEXT},
)
TEACHER_TAGS = ("claim", "authority", "derailment")
# A small model all but never answers neutral, which the calibration finds between these two.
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


def teacher_examples(
    model: LanguageModel, posts: pd.DataFrame, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Have a model label examples of the tags that no public corpus labels, as `TEACHER`.

    Up to `size` posts are drawn from the training events, outside the reference set.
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


def sentiment_confidences(
    model: LanguageModel,
    posts: pd.DataFrame,
    examples: pd.DataFrame,
    tweets: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Ask a model how negative each post is, and each of a sample of TweetEval's tweets.

    Without this, the light labeller's sentiment is a linear function of a sentence embedding, which
    is nearly what the tree models take as their input. So many `tweets` are drawn to fit the
    calibration, and as many to check it. The model is shown the text alone, as a small one does
    worse when it sees the parent too.
    """
    human = examples[(examples.task == "sentiment") & (examples.origin == TWEETEVAL)]
    drawn = human.sample(frac=1, random_state=rng).groupby("use").head(tweets)
    texts = normalise(pd.concat([posts.set_index("post_id").text, drawn.set_index("text_id").text]))
    template = load_prompts("papers/threads/prompts/labeller.yaml")["light_sentiment"]
    shown = texts[texts != ""].to_frame()
    answers = label_texts(model, template, shown, options=POLES, positive=NEGATIVE)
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
