"""Counts of what the study kept, left out or could not read."""

import pandas as pd

from undertone.papers.threads.analysis.metrics import is_prompted
from undertone.papers.threads.scheme import IN_DOMAIN
from undertone.report.counts import Selections, by_status
from undertone.status import Status


def corpus_counts(collected: pd.DataFrame, posts: pd.DataFrame) -> Selections:
    """Return flags for the `collected` posts that are not among the usable `posts`, by cause."""
    stub, kept = collected.time.isna(), collected.post_id.isin(posts.post_id)
    return {
        "posts dropped, as they cannot be traced to the root": ~kept & ~stub,
        "posts dropped, as they are Reddit's stubs for unfetched comments": stub,
    }


def split_counts(posts: pd.DataFrame, splits: pd.DataFrame) -> Selections:
    """Return flags for the deep replies in `posts`, and for the threads in each of `splits`."""
    by_event = splits.split[splits.setting != IN_DOMAIN]
    return {
        "replies with two or more ancestors": posts.depth[posts.depth > 0] >= 2,
        **{f"threads in the {split} split": by_event == split for split in by_event.unique()},
    }


def answer_counts(
    teacher: pd.DataFrame,
    confidences: pd.DataFrame,
    predictions: pd.DataFrame,
    labels: pd.DataFrame,
) -> Selections:
    """Flag the models' answers by their status.

    Args:
        teacher: The teacher's examples.
        confidences: The labellers' confidences.
        predictions: All models' predictions, of which the prompted models' count.
        labels: The labellers' final labels.

    Returns:
        The flags to count, by their description.
    """
    prompted = predictions[is_prompted(predictions.model)]
    asked = prompted.status != Status.NOT_ASKED
    selections = {
        **by_status("teacher's answers", teacher.status),
        **by_status("labellers' confidences", confidences.status),
        **by_status("prompted models' answers", prompted.status[asked]),
        **by_status("prompted models' sources", prompted.source_status.dropna()),
    }
    for name, rows in labels.groupby("labeller"):
        selections |= by_status(f"the {name} labeller's labels", rows.status)
    return selections
