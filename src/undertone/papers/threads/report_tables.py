"""The tables that only the report needs: an example branch, and counts of what was left out."""

import pandas as pd

from undertone.inputs.posts.trees import with_ancestors
from undertone.papers.threads.analysis.metrics import is_prompted
from undertone.papers.threads.scheme import IN_DOMAIN, NEGATIVE, TAGS
from undertone.report.tables import CONVERSATION, Selections, by_status
from undertone.schema import INTEGER, TEXT, Nullable, Table

IDEAL_DEPTH = 4
EXAMPLE_BRANCH = Table(
    "A test branch, from its root down to a negative reply whose parent is not negative, if there "
    "is one. Its moves and sentiment are model-labelled, unless you gave them.",
    key=("depth",),
    columns={**CONVERSATION, "sentiment": Nullable(TEXT), "source": Nullable(INTEGER)},
)


def example_branch(labelled: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Pick a test branch that ends in a negative reply to a post that is not negative.

    It is the one nearest to `IDEAL_DEPTH`. If no reply turned, it is any branch near that depth,
    and if a saved model has seen every thread, it is from those. The predictions are one run's of
    C3T.
    """
    predicted = labelled[labelled.post_id.isin(predictions.post_id)]
    is_test = predicted.split == "test"
    tested = predicted[is_test] if is_test.any() else predicted
    turned = (tested.sentiment == NEGATIVE) & (tested["shift"] == "down")
    ranks = pd.DataFrame({"stayed": ~turned, "off": (tested.depth - IDEAL_DEPTH).abs()})
    last = tested.post_id[ranks.sort_values(["stayed", "off"], kind="stable").index[0]]
    branch = with_ancestors(labelled, labelled.post_id == last).sort_values("depth")
    hops = branch.post_id.map(predictions.set_index("post_id").source_hops)
    tags = [
        ", ".join(flags.index[flags]) for _, flags in branch[list(TAGS)].fillna(False).iterrows()
    ]
    source = branch.depth - hops
    return branch.assign(tags=tags, source=source, note=list(map(_note, branch.sentiment, source)))


def split_counts(posts: pd.DataFrame, splits: pd.DataFrame) -> Selections:
    """Flag the deep replies, and the threads in each split."""
    by_event = splits.split[splits.setting != IN_DOMAIN]
    return {
        "replies with two or more ancestors": posts.depth[posts.depth > 0] >= 2,
        **{f"threads in the {split} split": by_event == split for split in by_event.unique()},
    }


def answer_counts(
    confidences: pd.DataFrame,
    predictions: pd.DataFrame,
    labels: pd.DataFrame,
) -> Selections:
    """Flag by their status the answers of the labellers and the prompted models."""
    prompted = predictions[is_prompted(predictions.model)]
    selections = {
        **by_status("labellers' confidences", confidences.status),
        **by_status("prompted models' answers", prompted.status),
        **by_status("prompted models' sources", prompted.source_status.dropna()),
    }
    for name, rows in labels.groupby("labeller"):
        selections |= by_status(f"the {name} labeller's labels", rows.status)
    return selections


def _note(sentiment: str | None, source: float) -> str:
    tone = "" if pd.isna(sentiment) else f"Its sentiment is {sentiment}."
    cause = "" if pd.isna(source) else f" C3T takes it to react to post {source + 1:.0f}."
    return f"{tone}{cause}".strip()
