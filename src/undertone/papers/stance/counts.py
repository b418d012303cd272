"""Counts of what the study kept, left out or could not read."""

import pandas as pd

from undertone.inputs.items.predictions import OWN_SYSTEM
from undertone.inputs.items.reader import OWN_CORPUS
from undertone.papers.stance.analysis.regimes import REGIMES
from undertone.papers.stance.reference import reference_scores
from undertone.report.counts import Selections, by_status


def item_counts(items: pd.DataFrame, sample: pd.DataFrame, ratings: pd.DataFrame) -> Selections:
    """Select the items and ratings that the table of counts reports.

    Args:
        items: Every test item.
        sample: The items that were rated.
        ratings: All raters' ratings.

    Returns:
        Each count's description, with a flag for each row that it is counted over.
    """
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
    """Select the predictions and regimes that the table of counts reports.

    Args:
        predictions: Those of all models and methods, and of the user's systems.
        regimes: Each item's regime.
        sample: The items under test.

    Returns:
        Each count's description, with a flag for each row that it is counted over.
    """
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
