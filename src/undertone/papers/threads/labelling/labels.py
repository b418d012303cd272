"""Each post's final labels, from a labeller's raw labels and calibrated probabilities."""

from copy import deepcopy

import numpy as np
import pandas as pd

from undertone.annotation.calibration import apply_thresholds
from undertone.inputs.posts.trees import ancestor_ids
from undertone.papers.threads.scheme import ALL_TAGS, PLACEBO, SENTIMENTS, SHIFTS, TAGS
from undertone.papers.threads.text import normalise
from undertone.status import Status


def label_with_each(
    posts: pd.DataFrame,
    raw_labels: pd.DataFrame,
    probabilities: pd.DataFrame,
    abstention: float,
    rng: np.random.Generator,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Label the posts with each labeller in turn.

    Args:
        posts: As for `label_posts`.
        raw_labels: Every labeller's.
        probabilities: Every labeller's.
        abstention: As for `label_posts`.
        rng: Each labeller gets a copy, so that its placebo does not depend on which others ran.
        user_labels: As for `label_posts`.

    Returns:
        The rows of `LABELS`.
    """
    tables = []
    for name, rows in raw_labels.groupby("labeller"):
        tags = probabilities[probabilities.labeller == name]
        tables.append(label_posts(posts, rows, tags, abstention, deepcopy(rng), user_labels))
    return pd.concat(tables)


def label_posts(
    posts: pd.DataFrame,
    raw_labels: pd.DataFrame,
    probabilities: pd.DataFrame,
    abstention: float,
    rng: np.random.Generator,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Give each post one labeller's sentiment, shift, source and tags.

    A post with no text but mentions gets no label, and its replies no shift. One that the
    labeller cannot read for one tag gets none of its tags.

    Args:
        posts: Whole threads.
        raw_labels: The labeller's sentiment and source for each post.
        probabilities: Its `probability`, `threshold` and `status` for each post and tag.
        abstention: If no tag of a post is this probable, all its tags are unknown.
        rng: Draws the placebo tag, at the median tag's prevalence.
        user_labels: Labels that take the place of the labeller's, wherever they are not null.

    Returns:
        Rows of `LABELS`, whose `status` says why a label is null.
    """
    read = raw_labels.merge(posts[["post_id", "parent_id", "text"]]).set_index("post_id")
    has_text = normalise(read.text) != ""
    sentiment, hops = read.sentiment.where(has_text), read.source_hops.where(has_text)
    lost = read.index.isin(probabilities.text_id[probabilities.status == Status.UNKNOWN_TOKENS])
    tags = _tags(probabilities, read.index, abstention).where(has_text & ~lost, axis=0)
    if user_labels is not None:
        own = user_labels.set_index("post_id").reindex(read.index)
        sentiment, hops = own.sentiment.fillna(sentiment), own.source_hops.fillna(hops)
        tags = own[list(TAGS)].fillna(tags)
    unknown = tags.isna().all(axis=1)
    placebo = pd.Series(rng.random(len(tags)) < tags.astype(float).mean().median(), tags.index)
    tags[PLACEBO] = placebo.astype("boolean").mask(unknown)
    unread = sentiment.isna() | (hops.isna() & read.parent_id.notna())
    causes = Status.NO_TEXT, read.status, Status.UNKNOWN_TOKENS, Status.ABSTAINED
    return read.assign(
        status=np.select([~has_text, unread, unknown & lost, unknown], causes, Status.OK),
        sentiment=sentiment,
        shift=shifts(sentiment, read.parent_id.map(sentiment)),
        source_hops=hops,
        source_id=ancestor_ids(posts, read.index, hops),
        **tags[list(ALL_TAGS)],
    ).reset_index()


def shifts(sentiment: pd.Series, parent_sentiment: pd.Series) -> pd.Series:
    """Return down, same or up from each `parent_sentiment` to `sentiment`; null if either is."""
    rank = {name: n for n, name in enumerate(SENTIMENTS)}
    step = np.sign(sentiment.map(rank).astype(float) - parent_sentiment.map(rank).astype(float))
    return pd.Series(step).map(dict(enumerate(SHIFTS, start=-1)))


def _tags(probabilities: pd.DataFrame, post_ids: pd.Index, abstention: float) -> pd.DataFrame:
    """Return a flag for each post and tag. All are null where no tag reaches `abstention`."""
    probability, threshold = (
        probabilities.pivot(index="text_id", columns="task", values=column)
        .reindex(post_ids, columns=list(TAGS))
        .astype(float)
        for column in ("probability", "threshold")
    )
    return apply_thresholds(probability, threshold, abstention=abstention)
