"""Predictions against gold labels."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from undertone.stance.items import LABELS
from undertone.stance.names import OWN_SYSTEM
from undertone.stance.prediction import BASELINE
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.classification import macro_f1

PANEL = ["model", "corpus"]
MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "accuracy": lambda gold, predicted: float(np.mean(gold == predicted)),
    "macro_f1": partial(macro_f1, labels=LABELS),
    "f_avg": partial(macro_f1, labels=("favor", "against")),
}


def join_outcomes(
    items: pd.DataFrame, ratings: pd.DataFrame, predictions: pd.DataFrame
) -> pd.DataFrame:
    """`ratings` are one rater's: SICI is held fixed for every model and method."""
    outcomes = (
        predictions.rename(columns={"label": "predicted"})
        .merge(
            items.dropna(subset="label").rename(columns={"label": "gold"}),
            on="item_id",
            validate="many_to_one",
        )
        .merge(ratings[["item_id", "sici"]], on="item_id", validate="many_to_one")
    )
    return outcomes.assign(correct=outcomes.predicted == outcomes.gold)


def without_own_systems(rows: pd.DataFrame) -> pd.DataFrame:
    """A user's system is shown beside the predictors, and moves no regime and no verdict."""
    return rows[~rows.model.str.startswith(OWN_SYSTEM)]


def zero_shot_panels(outcomes: pd.DataFrame) -> list[tuple[dict[str, str], pd.DataFrame]]:
    """The baseline's outcomes for each model and corpus, with those two names."""
    groups = outcomes[outcomes.method == BASELINE].groupby(PANEL, sort=False)
    return [(dict(zip(PANEL, names, strict=True)), rows) for names, rows in groups]


def kinds_of_outcome(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Five flags, of which each prediction has exactly one."""
    read, abstained = rows.predicted.notna(), rows.predicted == "none"
    has_stance = rows.gold != "none"
    return {
        "accuracy": rows.correct,
        "false_attribution": ~has_stance & read & ~abstained,
        "false_abstention": has_stance & abstained,
        "flip": has_stance & read & ~abstained & ~rows.correct,
        "unreadable": ~read,
    }


def is_constant(rows: pd.DataFrame) -> bool:
    """A model that gives one label is right wherever the gold labels say so, whatever SICI is."""
    return bool(rows.predicted.nunique() < 2)


def performance(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    table = []
    for panel, rows in zero_shot_panels(outcomes):
        gold, predicted = rows.gold.to_numpy(), rows.predicted.to_numpy()
        majority = np.full(len(rows), rows.gold.mode()[0])
        for metric, measure in MEASURES.items():
            estimate = bootstrap.statistic(measure, gold, predicted, clusters=rows.post_id)
            extra = {"metric": metric, "n": len(rows), "majority": measure(gold, majority)}
            table.append(panel | extra | estimate._asdict())
    return pd.DataFrame(table)
