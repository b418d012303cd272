"""What the study kept, left out or could not read."""

import pandas as pd

from undertone.report.counts import Selections, by_status
from undertone.threads.analysis.metrics import is_prompted
from undertone.threads.scheme import IN_DOMAIN, TAGS


def of_corpora(collected: pd.DataFrame, posts: pd.DataFrame) -> Selections:
    stub, kept = collected.time.isna(), collected.post_id.isin(posts.post_id)
    return {
        "posts dropped, as they cannot be traced to the root": ~kept & ~stub,
        "posts dropped, as they are Reddit's stubs for unfetched comments": stub,
    }


def of_own_posts(posts: pd.DataFrame, lost: pd.Series, too_far: pd.Series) -> Selections:
    labels = posts[["sentiment", "source_hops", *TAGS]]
    return {
        "posts dropped, as they cannot be traced to a root": lost,
        "posts without a time, whose delay the model reads as 0": posts.time.isna(),
        "posts that came with a label": labels.notna().any(axis=1),
        "given sources left out, as they lie beyond threads.window": too_far,
    }


def of_posts(posts: pd.DataFrame, splits: pd.DataFrame) -> Selections:
    by_event = splits.split[splits.setting != IN_DOMAIN]
    return {
        "replies with two or more ancestors": posts.depth[posts.depth > 0] >= 2,
        **{f"threads in the {split} split": by_event == split for split in by_event.unique()},
    }


def of_answers(
    teacher: pd.DataFrame,
    confidences: pd.DataFrame,
    predictions: pd.DataFrame,
    labels: pd.DataFrame,
) -> Selections:
    prompted = predictions[is_prompted(predictions.model)]
    selections = {
        **by_status("teacher's answers", teacher.status),
        **by_status("labellers' confidences", confidences.status),
        **by_status("prompted models' answers", prompted.status),
        **by_status("prompted models' sources", prompted.source_status.dropna()),
    }
    for name, rows in labels.groupby("labeller"):
        selections |= by_status(f"the {name} labeller's labels", rows.status)
    return selections
