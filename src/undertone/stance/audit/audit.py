"""Audits a user's stance classifiers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.own.columns import Column
from undertone.own.frames import read_frame
from undertone.own.numbers import read_numbers
from undertone.report.answers import answers_in_words, answers_table
from undertone.stance.audit import scores
from undertone.stance.audit.difficulty import MEASURES, difficulty
from undertone.stance.audit.questions import audit_questions
from undertone.stance.audit.tables import NO_LABEL
from undertone.stance.names import OWN_SYSTEM
from undertone.stance.own import (
    ITEM_COLUMNS,
    MAX_ROWS,
    PREDICTION_COLUMNS,
    ROW_COLUMNS,
    items_of,
    predictions_of,
)
from undertone.stance.rating import sici
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.streams import random_stream

DRAWS = 2000


@dataclass(frozen=True)
class Audit:
    """What `audit` found. Print it to read the answers.

    Attributes:
        answers: A row for each question and system, with the columns of `answers.parquet`.
        confusion: The count for each system, gold label and predicted label.
        scores: Accuracy, macro-F1, precision and recall, overall, by gold label and by target.
        errors: Each system's ten most confident errors.
        calibration: Accuracy in ten bins of confidence, for the systems that give one.
        difficulty: How much likelier an error is for harder items, by SICI and each dimension.
        pairs: The difference in macro-F1 between each two systems.

    Example:
        >>> items = pd.read_csv("examples/stance.csv")
        >>> said = pd.read_csv("examples/predictions.csv")
        >>> int(ut.audit(items, said, rater=None).confusion.n.sum())
        44
    """

    answers: pd.DataFrame = field(repr=False)
    confusion: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    errors: pd.DataFrame = field(repr=False)
    calibration: pd.DataFrame = field(repr=False)
    difficulty: pd.DataFrame = field(repr=False)
    pairs: pd.DataFrame = field(repr=False)

    def __str__(self) -> str:
        return answers_in_words(self.answers)


def audit(
    items: pd.DataFrame,
    predictions: pd.DataFrame | Iterable[str | None],
    *,
    rater: Any = "flan-t5-base",
    seed: int = 0,
) -> Audit:
    """Find where stance classifiers fail, and whether the items' difficulty explains it.

    Args:
        items: A data frame with `text`, `target` and the gold `label`, and `item_id` if you have
            one, under their names in docs/own-data.md. If it has `sici` already, as from the
            function of that name, no model is loaded. Items without a gold label are left out.
        predictions: A data frame with `label`, and if you have them `item_id`, `system` and
            `confidence`, which is the probability of that label. Or just the labels. Without ids,
            each system needs one for every item, in the items' order. A missing label is wrong.
        rater: The model that rates the items' SICI, as for `sici`. With None they are not rated,
            and the question about SICI is not asked.
        seed: Draws the resamples.

    Returns:
        The answers, and the tables behind them.

    Raises:
        InputError: A table cannot be read, or no prediction is for an item with a gold label. This
            is checked before the rater is loaded.

    Example:
        >>> items = pd.read_csv("examples/stance.csv")
        >>> said = pd.read_csv("examples/predictions.csv")
        >>> ut.audit(items, said, rater=None).answers.question_id.tolist()
        ['beats_majority', 'misses_a_label']
    """
    layout = ITEM_COLUMNS | {"label": replace(ITEM_COLUMNS["label"], required=True)}
    # A column such as `context` is a dimension only beside `sici`.
    rated = list(MEASURES) if "sici" in getattr(items, "columns", ()) else []
    table = read_frame(items, "items", layout | {name: Column(name) for name in rated}, MAX_ROWS)
    known = items_of(table).assign(**{n: read_numbers(table, n) for n in rated if n in table})
    if not isinstance(predictions, pd.DataFrame):
        if isinstance(predictions, str | dict) or not isinstance(predictions, Iterable):
            raise InputError("`predictions` must be a data frame, or a list of labels.")
        predictions = pd.DataFrame({"label": list(predictions)})
    layouts = PREDICTION_COLUMNS, ROW_COLUMNS
    said = predictions_of(read_frame(predictions, "predictions", layouts, 10 * MAX_ROWS), known)
    known = known[known.label.notna() & known.item_id.isin(said.item_id)]
    if known.empty:
        raise InputError(
            "No prediction is for an item with a gold label. Fill in `label` of `items`."
        )
    if rater is not None and not rated:
        known = sici(known, rater)
    return audit_of(known, said, Bootstrap(random_stream(seed, "stance_audit"), DRAWS))


def audit_of(items: pd.DataFrame, predictions: pd.DataFrame, bootstrap: Bootstrap) -> Audit:
    """Audit predictions that have been read. This is `audit` without the readers and the rater.

    Args:
        items: The rows of `ITEMS`, with SICI and its dimensions if they are known.
        predictions: The user's rows of `PREDICTIONS`, with `confidence`.
        bootstrap: Resamples the posts.

    Returns:
        The audit, of the items that have a gold label.
    """
    said = predictions[["item_id", "confidence"]].assign(
        system=predictions.model.str.removeprefix(OWN_SYSTEM).replace("system", "your system"),
        predicted=predictions.label.fillna(NO_LABEL),
    )
    rows = said.merge(items.dropna(subset="label").rename(columns={"label": "gold"}))
    tables = {
        "confusion": scores.confusion(rows),
        "scores": scores.scores(rows, bootstrap),
        "errors": scores.worst_errors(rows),
        "calibration": scores.calibration(rows),
        "difficulty": difficulty(rows),
        "pairs": scores.pairs(rows, bootstrap),
    }
    return Audit(answers_table("stance", audit_questions(tables)), **tables)
