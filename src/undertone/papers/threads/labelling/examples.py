"""The labelled examples that a labeller is fitted on, calibrated on and checked against.

Within a task, no text has two of these uses. Among them is the model-labelled reference set, which
is kept by id and without its text.
"""

from functools import cache

import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.annotation.definitions import NO, YES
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
TWEETEVAL, USER_ORIGIN = "TweetEval", "your labels"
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
    """List the posts that PHEME's annotations or the reference set label."""
    return pd.concat([annotations.post_id, reference_replies().post_id])


def collect_examples(
    posts: pd.DataFrame,
    tweeteval: pd.DataFrame,
    annotations: pd.DataFrame,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Gather the `EXAMPLES`: a user's, then the human corpora's, then the reference set's."""
    human = pd.concat([_from_tweeteval(tweeteval), from_scheme(annotations, posts)])
    own = [] if user_labels is None else [_from_user_labels(user_labels, posts)]
    return pd.concat([*own, human, from_reference(posts, human)])


def _from_tweeteval(tweets: pd.DataFrame) -> pd.DataFrame:
    """Return TweetEval's examples of sentiment, toxicity and sarcasm."""
    return tweets.assign(
        text_id=tweets.task + "-" + tweets.split + "-" + tweets.row.astype(str),
        task=tweets.task.replace(TWEETEVAL_TAGS),
        origin=TWEETEVAL,
        use=tweets.split.map(TWEETEVAL_USES),
        label=tweets.label.replace(TWEETEVAL_ANSWERS),
    )


def from_scheme(annotations: pd.DataFrame, posts: pd.DataFrame) -> pd.DataFrame:
    """Make examples of denial, question and evidence from PHEME's scheme annotations.

    A post's `split` decides its use. A question that annotators were not asked gives no example.
    """
    rows = annotations.merge(posts[posts.split.isin(list(PHEME_USES))], on="post_id")
    rows = rows.assign(text_id=rows.post_id, origin="PHEME scheme", use=rows.split.map(PHEME_USES))

    def examples(task: str, column: str, positives: list[str]) -> pd.DataFrame:
        asked = rows.dropna(subset=column)
        return asked.assign(
            task=task, label=asked[column].isin(positives).map({True: YES, False: NO})
        )

    return pd.concat(
        [
            examples("denial", "response_type", ["disagreed"]),
            examples("question", "response_type", ["appeal-for-more-information"]),
            # Plain comments were not annotated, so these cannot say how common evidence is.
            examples("evidence", "evidentiality", EVIDENCE_KINDS).query("use != 'calibrate'"),
        ]
    )


def _from_user_labels(user_labels: pd.DataFrame, posts: pd.DataFrame) -> pd.DataFrame:
    """Return a user's labels as examples to check on. Nothing is fitted or calibrated on them."""
    known = user_labels.merge(posts[["post_id", "text"]])
    known[list(TAGS)] = known[list(TAGS)].map({True: YES, False: NO}.get, na_action="ignore")
    rows = known.melt(["post_id", "text"], ["sentiment", *TAGS], "task", "label")
    return rows.assign(text_id=rows.post_id, origin=USER_ORIGIN, use="check").dropna(subset="label")


def from_reference(posts: pd.DataFrame, human: pd.DataFrame) -> pd.DataFrame:
    """Make examples from the reference set, but of no text that fits or calibrates in `human`.

    The validation event's calibrate the tags that people's labels do not, and the rest check.
    """
    known = reference_labels().merge(posts.loc[posts.split.notna(), ["post_id", "split", "text"]])
    known[list(TAGS)] = known[list(TAGS)].replace({1: YES, 0: NO})
    rows = known.melt(["post_id", "split", "text"], ["sentiment", *TAGS], "task", "label")
    calibrated = {"sentiment", *human.task[human.use == "calibrate"]}
    calibrates = (rows.split == "validation") & ~rows.task.isin(calibrated)
    rows = rows.assign(
        text_id=rows.post_id,
        origin=REFERENCE,
        use=calibrates.map({True: "calibrate", False: "check"}),
    )
    seen = human.loc[human.use != "check"].set_index(["task", "text_id"]).index
    return rows[~rows.set_index(["task", "text_id"]).index.isin(seen)]
