"""An example branch for the report, in which the sentiment turned."""

import pandas as pd

from undertone.inputs.posts.trees import with_ancestors
from undertone.papers.threads.scheme import NEGATIVE, TAGS
from undertone.report.tables import CONVERSATION
from undertone.schema import INTEGER, TEXT, Nullable, Table

IDEAL_DEPTH = 4
EXAMPLES = Table(
    "A test branch, from its root down to a negative reply whose parent is not negative, if there "
    "is one. Its moves and sentiment are model-labelled, unless you gave them.",
    key=("depth",),
    columns={**CONVERSATION, "sentiment": Nullable(TEXT), "source": Nullable(INTEGER)},
)


def example_branch(labelled: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Pick a test branch that ends in a negative reply to a post that is not negative.

    Args:
        labelled: The posts, with one labeller's labels.
        predictions: Those of one run of C3T.

    Returns:
        The rows of `EXAMPLES`, for the branch nearest to `IDEAL_DEPTH`. If no reply turned, it is
        any branch near that depth. If a saved model has seen every thread, it is from those.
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


def _note(sentiment: str | None, source: float) -> str:
    tone = "" if pd.isna(sentiment) else f"Its sentiment is {sentiment}."
    cause = "" if pd.isna(source) else f" C3T takes it to react to post {source + 1:.0f}."
    return f"{tone}{cause}".strip()
