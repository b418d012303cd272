"""The report's plain tables: what was kept, left out or unreadable, and easy and hard items."""

import pandas as pd

from undertone.inputs.items.predictions import OWN_SYSTEM
from undertone.inputs.items.reader import OWN_CORPUS
from undertone.papers.stance.analysis.regimes import REGIMES
from undertone.papers.stance.items import reference_scores
from undertone.papers.stance.prediction import BASELINE
from undertone.report.tables import Selections, by_status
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


def item_counts(items: pd.DataFrame, sample: pd.DataFrame, ratings: pd.DataFrame) -> Selections:
    """Flag the items and the ratings that each count is of."""
    if (items.corpus == OWN_CORPUS).all():
        kept = {"items without a gold label, which get SICI alone": items.label.isna()}
    else:
        in_reference = sample.item_id.isin(reference_scores(sample).item_id)
        kept = {
            "test items that were rated and predicted": items.item_id.isin(sample.item_id),
            "of those, VAST's synthetic neutrals": sample.synthetic,
            "of those, in the reference set": in_reference,
        }
    return kept | by_status("ratings", ratings.status)


def prediction_counts(
    predictions: pd.DataFrame, regimes: pd.DataFrame, sample: pd.DataFrame
) -> Selections:
    """Flag the predictions and the regimes that each count is of, and the user's systems' gaps."""
    selections = {
        **by_status("predictions", predictions.status),
        "predictions after a note that was cut at its cap": predictions.cut_notes > 0,
        "predictions after another corpus's examples or passages": predictions.cross_corpus,
        **by_status("regimes", regimes.status),
        **{f"items in the {regime} regime": regimes.regime == regime for regime in REGIMES},
    }
    scored = sample.item_id[sample.label.notna()]
    for name, rows in predictions[predictions.model.str.startswith(OWN_SYSTEM)].groupby("model"):
        selections[f"labelled items that {name} does not answer"] = ~scored.isin(rows.item_id)
        selections[f"answers of {name} to items not under test"] = ~rows.item_id.isin(scored)
    return selections


def excerpts(
    items: pd.DataFrame, ratings: pd.DataFrame, predictions: pd.DataFrame | None
) -> pd.DataFrame:
    """Pick the hardest and the easiest items by one rater's SICI, with the zero-shot answers.

    There are no `predictions` where the items have no gold labels.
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
