"""The labelled examples that a labeller is fitted on, calibrated on and checked against.

Within a task, no text has two of these uses.
"""

import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.annotation.definitions import NO, YES
from undertone.papers.threads.labelling.reference import reference_labels
from undertone.papers.threads.scheme import TAGS

EVIDENCE_KINDS = ["url-given", "picture-attached", "source-quoted"]
TWEETEVAL_TAGS = {"offensive": "toxicity", "irony": "sarcasm"}
TWEETEVAL_ANSWERS = {"offensive": YES, "not-offensive": NO, "irony": YES, "non_irony": NO}
TWEETEVAL_USES = {"train": "fit", "val": "fit", "test": "check"}
TWEETEVAL, USER_ORIGIN = "TweetEval", "your labels"
PHEME_USES = {"train": "fit", "validation": "calibrate", "test": "check"}


def collect_examples(
    posts: pd.DataFrame,
    tweeteval: pd.DataFrame,
    annotations: pd.DataFrame,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Gather the labelled examples from every source but the teacher.

    Args:
        posts: The posts that the labeller reads, with their `split`.
        tweeteval: The TweetEval corpus.
        annotations: PHEME's human scheme annotations.
        user_labels: The labels that came with a user's posts, if any.

    Returns:
        The rows of `EXAMPLES`: the user's first, then the human corpora's, then the reference
        set's.
    """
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

    Args:
        annotations: The human annotations. A question that annotators were not asked gives no
            example.
        posts: The posts, whose `split` decides an example's use.

    Returns:
        Rows of `EXAMPLES`.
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
    """Make examples from the model-labelled reference set.

    Args:
        posts: The posts, with their `split`.
        human: The human-labelled examples. A text that fits or calibrates a task there is left out.

    Returns:
        Rows of `EXAMPLES`. The validation event's calibrate the tags that `human` does not, and the
        rest check.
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
