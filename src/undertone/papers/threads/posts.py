"""One table of posts from the corpora."""

from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.posts.trees import depths, with_ancestors
from undertone.papers.threads.corpora import read_rumoureval, read_veracity
from undertone.papers.threads.scheme import CROSS_PLATFORM
from undertone.papers.threads.settings import Events
from undertone.report.tables import Selections, tally

# PHEME's response types, in RumourEval's words.
STANCES = {
    "agreed": "support",
    "disagreed": "deny",
    "appeal-for-more-information": "query",
    "comment": "comment",
}


def corpus_posts(
    pheme: pd.DataFrame,
    annotations: pd.DataFrame,
    events: Events,
    *,
    veracity: Path | None = None,
    rumoureval: Path | None = None,
    rumoureval_key: Path | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Build the rows of `POSTS` from PHEME and its scheme annotations, and count what is dropped.

    The optional files are PHEME's veracity labels, RumourEval's archive and its test set's labels.
    """
    collected = collect_posts(
        pheme,
        annotations,
        read_veracity(veracity) if veracity else None,
        read_rumoureval(rumoureval, rumoureval_key) if rumoureval else None,
    )
    posts = usable_posts(collected, events)
    return posts, tally(corpus_counts(collected, posts))


def collect_posts(
    pheme: pd.DataFrame,
    annotations: pd.DataFrame,
    veracity: pd.Series | None,
    rumoureval: pd.DataFrame | None,
) -> pd.DataFrame:
    """Join PHEME's rumour threads with those of RumourEval that PHEME does not hold too.

    The annotations give `stance`, `veracity` is by thread id, and `second_source` marks RumourEval.
    """
    rumours = pheme[pheme.rumour].assign(platform="twitter", second_source=False)
    responses = annotations.set_index("post_id").response_type.map(STANCES)
    rumours["stance"] = rumours.post_id.map(responses)
    rumours["veracity"] = None if veracity is None else rumours.thread_id.map(veracity)
    if rumoureval is None:
        return rumours
    shared = rumoureval.thread_id[rumoureval.post_id.isin(rumours.post_id)]
    new = rumoureval[~rumoureval.thread_id.isin(shared)].assign(second_source=True)
    return pd.concat([rumours, new.assign(event="rumoureval-" + new.platform)], ignore_index=True)


def usable_posts(collected: pd.DataFrame, events: Events) -> pd.DataFrame:
    """Build trees of the posts that have a time. RumourEval's are in the split `CROSS_PLATFORM`."""
    posts = build_trees(collected.dropna(subset="time"), events)
    return posts.assign(split=posts.split.mask(posts.second_source, CROSS_PLATFORM))


def build_trees(posts: pd.DataFrame, events: Events) -> pd.DataFrame:
    """Keep the posts that can be traced to their root, with `depth`, `started_thread` and `split`.

    Hanging the others on the root would invent their ancestry. An event that `events` does not name
    has no split, and one that the corpus lacks is an `InputError`.
    """
    split_of = {event: split for split, names in events for event in names}
    if unknown := sorted(set(split_of) - set(posts.event)):
        raise InputError(
            f"threads.events names {', '.join(unknown)}, of which the corpus has no rumour thread. "
            f"It has: {', '.join(sorted(set(posts.event)))}."
        )
    traced = posts.assign(depth=depths(posts)).dropna(subset="depth").reset_index(drop=True)
    # A deleted account's posts have no author, and so did not start the thread.
    starter = traced.thread_id.map(traced.set_index("post_id").author_id)
    return traced.assign(
        split=traced.event.map(split_of), started_thread=traced.author_id == starter
    )


def with_pheme_examples(
    posts: pd.DataFrame, pheme: pd.DataFrame, labelled: pd.Series
) -> pd.DataFrame:
    """Add to a user's posts those of PHEME that fit, calibrate or check the labeller.

    They are the `labelled` ids with their ancestors. A thread that shares a post's id with the
    user's is left out.
    """
    clashing = pheme.thread_id[pheme.post_id.isin(posts.post_id)]
    others = pheme[~pheme.thread_id.isin(clashing) & pheme.split.notna()]
    return pd.concat([posts, with_ancestors(others, others.post_id.isin(labelled))])


def corpus_counts(collected: pd.DataFrame, posts: pd.DataFrame) -> Selections:
    """Flag the collected posts that are not among the usable ones, by cause."""
    stub, kept = collected.time.isna(), collected.post_id.isin(posts.post_id)
    return {
        "posts dropped, as they cannot be traced to the root": ~kept & ~stub,
        "posts dropped, as they are Reddit's stubs for unfetched comments": stub,
    }
