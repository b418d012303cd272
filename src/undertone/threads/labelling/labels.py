"""From a labeller's readings and calibrated confidences to each post's labels."""

import numpy as np
import pandas as pd

from undertone.status import Status
from undertone.threads.scheme import ALL_TAGS, PLACEBO, SENTIMENTS, SHIFTS, TAGS
from undertone.threads.text import normalise
from undertone.threads.trees import ancestor_ids


def label_posts(
    posts: pd.DataFrame,
    readings: pd.DataFrame,
    probabilities: pd.DataFrame,
    abstention: float,
    rng: np.random.Generator,
    given: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One labeller's, but for any label that is `given`.

    A post with no text but mentions gets no label, and its replies no shift.
    """
    read = readings.merge(posts[["post_id", "parent_id", "text"]]).set_index("post_id")
    has_text = normalise(read.text) != ""
    sentiment, hops = read.sentiment.where(has_text), read.source_hops.where(has_text)
    tags = _tags(probabilities, read.index, abstention).where(has_text, axis=0)
    if given is not None:
        own = given.set_index("post_id").reindex(read.index)
        sentiment, hops = own.sentiment.fillna(sentiment), own.source_hops.fillna(hops)
        tags = own[list(TAGS)].fillna(tags)
    unknown = tags.isna().all(axis=1)
    placebo = pd.Series(rng.random(len(tags)) < tags.astype(float).mean().median(), tags.index)
    tags[PLACEBO] = placebo.astype("boolean").mask(unknown)
    unread = sentiment.isna() | (hops.isna() & read.parent_id.notna())
    causes = Status.NO_TEXT, read.status, Status.ABSTAINED
    return read.assign(
        status=np.select([~has_text, unread, unknown], causes, Status.OK),
        sentiment=sentiment,
        shift=shifts(sentiment, read.parent_id.map(sentiment)),
        source_hops=hops,
        source_id=ancestor_ids(posts, read.index, hops),
        **tags[list(ALL_TAGS)],
    ).reset_index()


def shifts(sentiment: pd.Series, parent_sentiment: pd.Series) -> pd.Series:
    """Null where either is."""
    rank = {name: n for n, name in enumerate(SENTIMENTS)}
    step = np.sign(sentiment.map(rank).astype(float) - parent_sentiment.map(rank).astype(float))
    return pd.Series(step).map(dict(enumerate(SHIFTS, start=-1)))


def _tags(probabilities: pd.DataFrame, post_ids: pd.Index, abstention: float) -> pd.DataFrame:
    """If no tag reaches the abstention level, all of a post's tags are unknown."""
    probability, threshold = (
        probabilities.pivot(index="text_id", columns="task", values=column)
        .reindex(post_ids, columns=list(TAGS))
        .astype(float)
        for column in ("probability", "threshold")
    )
    flags = (probability >= threshold).astype("boolean").mask(probability.isna())
    return flags.where(probability.max(axis=1) >= abstention, axis=0)
