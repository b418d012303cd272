"""What the study kept, left out or could not read."""

import pandas as pd

from undertone.report.counts import Selections, by_status
from undertone.threads.analysis.metrics import is_prompted


def of_posts(posts: pd.DataFrame, splits: pd.DataFrame) -> Selections:
    by_event = splits.split[splits.setting != "in_domain"]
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
