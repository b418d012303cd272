"""Example items for the report, from the two ends of the index."""

import pandas as pd

from undertone.papers.stance.prediction import BASELINE
from undertone.schema import NUMBER, TEXT, Nullable, Table

HARDEST, EASIEST = 6, 2
EXAMPLES = Table(
    "The hardest items by SICI and then the easiest, with each zero-shot answer.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "sici": NUMBER,
        **dict.fromkeys(["target", "text"], TEXT),
        **dict.fromkeys(["label", "answers"], Nullable(TEXT)),
    },
)


def excerpts(
    items: pd.DataFrame, ratings: pd.DataFrame, predictions: pd.DataFrame | None
) -> pd.DataFrame:
    """Pick the six hardest and the two easiest items.

    Args:
        items: The items under test.
        ratings: One rater's ratings.
        predictions: The predictions, or None where the items have no gold labels.

    Returns:
        The items by falling SICI, with the models' zero-shot labels in one text, `answers`.
    """
    ranked = (
        items.merge(ratings)
        .dropna(subset="sici")
        .sort_values("sici", ascending=False, kind="stable")
    )
    shown = pd.concat([ranked.head(HARDEST), ranked.tail(EASIEST)]).drop_duplicates("item_id")
    if predictions is None:
        return shown.assign(answers=None)
    plain = predictions[predictions.method == BASELINE]
    said = (plain.model + ": " + plain.label.fillna("unreadable")).groupby(plain.item_id)
    return shown.assign(answers=shown.item_id.map(said.agg("; ".join)))
