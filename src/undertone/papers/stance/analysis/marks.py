"""Checks SICI itself against the marks of difficulty that the corpora came with."""

import pandas as pd

from undertone.annotation.controls import REFERENCE, control_auc
from undertone.annotation.sici.features import surface_features, target_overlap
from undertone.papers.stance.analysis.outcomes import strata
from undertone.papers.stance.analysis.raters import ControlLabels
from undertone.schema import ESTIMATE, INTEGER, TEXT, Table
from undertone.stats.bootstrap import Bootstrap

LENGTH, UNNAMED = "the text's length", "the target's words that it lacks"
MARKS = Table(
    "How often an item that its corpus marks as hard has a higher score than one that it does not "
    "mark, among items of one gold label and target. No model made the marks. A score is a "
    "rater's SICI or, as a control, a surface feature.",
    key=("score", "dimension"),
    columns={
        **dict.fromkeys(["score", "dimension", "source"], TEXT),
        "n": INTEGER,
        "n_high": INTEGER,
        **ESTIMATE,
    },
)


def sici_against_marks(
    items: pd.DataFrame,
    ratings: pd.DataFrame,
    labels: dict[str, ControlLabels],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Compute the AUC of the first rater's SICI for each of the `labels` that no model gave.

    A control asks whether a dimension sees its own mark. This asks whether the whole index does.
    """
    rater = ratings.rater.iloc[0]
    rated = items.assign(stratum=strata(items, "label")).merge(ratings[ratings.rater == rater])
    rated = rated.dropna(subset="sici")
    scores = {
        rater: rated.sici,
        LENGTH: rated.text.map(lambda text: surface_features(text)[0]),
        UNNAMED: 1 - rated.text.combine(rated.target, target_overlap).astype(float),
    }
    table = []
    for dimension, (source, marked) in labels.items():
        rows = rated.assign(high=rated.item_id.map(marked)).dropna(subset="high")
        for name, score in scores.items() if source != REFERENCE else []:
            auc = control_auc(score[rows.index], rows.high, bootstrap, rows.post_id, rows.stratum)
            table.append((name, dimension, source, len(rows), int(rows.high.sum()), *auc))
    return pd.DataFrame(table, columns=list(MARKS.columns))
