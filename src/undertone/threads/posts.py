"""One table of posts from the corpora."""

import pandas as pd

from undertone.threads.scheme import CROSS_PLATFORM
from undertone.threads.settings import Events
from undertone.threads.trees import build_trees

# PHEME's response types, in RumourEval's words.
STANCES = {
    "agreed": "support",
    "disagreed": "deny",
    "appeal-for-more-information": "query",
    "comment": "comment",
}


def collect_posts(
    pheme: pd.DataFrame,
    annotations: pd.DataFrame,
    veracity: pd.Series | None,
    rumoureval: pd.DataFrame | None,
) -> pd.DataFrame:
    """PHEME's rumour threads, and those of RumourEval that PHEME does not hold too."""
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
    posts = build_trees(collected.dropna(subset="time"), events)
    return posts.assign(split=posts.split.mask(posts.second_source, CROSS_PLATFORM))
