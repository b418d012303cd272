"""The labelled examples that a labeller is fitted on, calibrated on and checked against.

The layer teaches it, and people's labels and the reference set check it. The reference set was
model-labelled apart from the layer. Within a task, no text has two uses.

In PHEME's scheme, denial is "disagreed" and question is "appeal for more information", both toward
the thread's root. Evidence was not annotated for plain comments.
"""

from functools import cache

import numpy as np
import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.annotation.definitions import NO, YES
from undertone.papers.threads.labelling.layer import layer_labels
from undertone.papers.threads.scheme import TAGS
from undertone.resources import PACKAGE
from undertone.schema import TEXT, Table

FILES = "papers/threads/reference_labels/*.csv"

EXAMPLES = Table(
    "The labels that a labeller is fitted on, calibrated on or checked against, by `use`.",
    key=("task", "text_id", "origin"),
    columns=dict.fromkeys(["task", "text_id", "origin", "use", "text", "label"], TEXT),
)
EVIDENCE_KINDS = ["url-given", "picture-attached", "source-quoted"]
TWEETEVAL_TAGS = {"offensive": "toxicity", "irony": "sarcasm"}
TWEETEVAL_ANSWERS = {"offensive": YES, "not-offensive": NO, "irony": YES, "non_irony": NO}
TWEETEVAL_USES = {"train": "fit", "val": "fit", "test": "check"}
TWEETEVAL, USER_ORIGIN, LAYER_ORIGIN = "TweetEval", "your labels", "layer (model-labelled)"
MOST_TWEETS = 1000  # of offence and of irony, for each use
PHEME_USES = {"train": "fit", "validation": "calibrate", "test": "check"}


@cache
def reference_set() -> pd.DataFrame:
    """Read the whole reference set: `post_id`, `sentiment`, `source_hops`, `weight` and the tags.

    A reply's weight is the inverse of its chance of being drawn. The replies with tags were
    labelled before the draw, and stand for themselves. A row with a sentiment alone is the parent
    of a reply, and is there to give that reply's shift.
    """
    paths = sorted(PACKAGE.glob(FILES))
    rows = pd.concat((pd.read_csv(p, dtype={"post_id": "str"}) for p in paths), ignore_index=True)
    return rows.assign(weight=rows.weight.mask(rows[TAGS[0]].notna(), 1.0))


def reference_replies() -> pd.DataFrame:
    """Keep those of the reference set that have a source and a weight."""
    return reference_set().dropna(subset="weight")


def reference_labels() -> pd.DataFrame:
    """Keep the replies with tags: `post_id`, `sentiment`, `source_hops` and 0 or 1 for each tag."""
    rows = reference_set()[["post_id", "sentiment", "source_hops", *TAGS]].dropna()
    return rows.astype(dict.fromkeys(["source_hops", *TAGS], int)).reset_index(drop=True)


def labelled_ids(annotations: pd.DataFrame) -> pd.Series:
    """List the posts that PHEME's annotations, the layer or the reference set label."""
    return pd.concat([annotations.post_id, layer_labels().post_id, reference_set().post_id])


def draw_tweets(
    tweeteval: pd.DataFrame, of_sentiment: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw TweetEval's examples of sentiment, toxicity and sarcasm, to fit on and to check on."""
    tweets = tweeteval.sample(frac=1, random_state=rng)
    tweets = tweets.assign(
        text_id=tweets.task + "-" + tweets.split + "-" + tweets.row.astype(str),
        task=tweets.task.replace(TWEETEVAL_TAGS),
        origin=TWEETEVAL,
        use=tweets.split.map(TWEETEVAL_USES),
        label=tweets.label.replace(TWEETEVAL_ANSWERS),
    )
    most = np.where(tweets.task == "sentiment", of_sentiment, MOST_TWEETS)
    return tweets[tweets.groupby(["task", "use"]).cumcount() < most]


def collect_examples(
    posts: pd.DataFrame,
    tweets: pd.DataFrame,
    annotations: pd.DataFrame,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Gather the `EXAMPLES`: a user's, people's, the reference set's and then the layer's.

    The layer's training events fit, its validation event calibrates, and the replies that were
    drawn in its test event check. A post in an event without a split has no use.
    """
    used = posts[posts.split.isin(list(PHEME_USES))]
    layer = as_examples(layer_labels(), used, LAYER_ORIGIN)
    layer["use"] = layer.split.map(PHEME_USES)
    drawn = layer.text_id.isin(layer_labels().dropna(subset="weight").post_id)
    rows = pd.concat(
        [
            tweets,
            from_scheme(annotations, posts[posts.split == "test"]),
            as_examples(reference_set(), used, REFERENCE),
            layer[drawn | (layer.use != "check")],
        ],
        ignore_index=True,
    )
    checks = rows.use == "check"
    learnt = (~checks).groupby([rows.task, rows.text_id]).transform("any")
    own = [] if user_labels is None else [as_examples(user_labels, posts, USER_ORIGIN)]
    return pd.concat([*own, rows[~(checks & learnt)]])


def as_examples(labels: pd.DataFrame, posts: pd.DataFrame, origin: str) -> pd.DataFrame:
    """Turn the sentiments and tags that are known of some `posts` into examples to check on."""
    known = labels[["post_id", "sentiment", *TAGS]].merge(posts[["post_id", "split", "text"]])
    known[list(TAGS)] = known[list(TAGS)].map({True: YES, False: NO}.get, na_action="ignore")
    rows = known.melt(["post_id", "split", "text"], ["sentiment", *TAGS], "task", "label")
    return rows.assign(text_id=rows.post_id, origin=origin, use="check").dropna(subset="label")


def from_scheme(annotations: pd.DataFrame, posts: pd.DataFrame) -> pd.DataFrame:
    """Make examples of denial, question and evidence to check on, from PHEME's annotations.

    A question that annotators were not asked gives no example.
    """
    rows = annotations.merge(posts, on="post_id")
    rows = rows.assign(text_id=rows.post_id, origin="PHEME scheme", use="check")

    def examples(task: str, column: str, positives: list[str]) -> pd.DataFrame:
        asked = rows.dropna(subset=column)
        return asked.assign(
            task=task, label=asked[column].isin(positives).map({True: YES, False: NO})
        )

    return pd.concat(
        [
            examples("denial", "response_type", ["disagreed"]),
            examples("question", "response_type", ["appeal-for-more-information"]),
            examples("evidence", "evidentiality", EVIDENCE_KINDS),
        ]
    )
