"""Audits a user's stance classifiers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from undertone.annotation.sici.index import MEASURES
from undertone.annotation.sici.rating import sici
from undertone.errors import InputError
from undertone.inputs.items.predictions import MAX_PREDICTIONS, predictions_of
from undertone.inputs.items.ratings import ratings_of
from undertone.inputs.items.reader import MAX_ROWS, NO_TARGET, items_of
from undertone.inputs.tables.given import GivenFrame
from undertone.models.load import load_model
from undertone.questions.audit import scores
from undertone.questions.audit.difficulty import difficulty, slopes
from undertone.questions.audit.questions import pair_questions, system_questions
from undertone.questions.audit.rater_check import check_rater
from undertone.questions.audit.systems import systems_of
from undertone.report.answers import answers_in_words, answers_table
from undertone.stats.estimate import Estimate

DEFAULT_RATER = "flan-t5-base"  # with its light rater, as in the preset laptop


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
    rater: Any = DEFAULT_RATER,
    target: str | None = None,
    ratings: pd.DataFrame | None = None,
    seed: int = 0,
) -> Audit:
    """Find where stance classifiers fail, and whether the items' difficulty explains it.

    Args:
        items: A data frame with `text` and the gold `label`, and if you have them `target`,
            `item_id`, `author` and `thread`, under their names in docs/own-data.md. If it has
            `sici` already, as from the function of that name, no model is loaded. Items without a
            gold label are left out.
        predictions: A data frame with `prediction`, and if you have them `item_id`, `system` and
            `confidence`, which is the probability of that label. Or just the labels. Without ids,
            each system needs one for every item, in the items' order. A missing label is wrong.
        rater: The model that rates the items' SICI, as for `sici`. flan-t5-base has its light
            rater's help. With None they are not rated, and the question about SICI is not asked.
        target: The one target of all items, if they have no column for it. Only a rater needs it.
        ratings: People's scores for some items: `item_id`, and any of SICI's dimensions, from 0 to
            4. They check the rater, without which the answer about SICI cannot be no.
        seed: Draws the resamples of that check.

    Returns:
        The answers, and the tables behind them. Warnings say what was left out, merged or assumed.

    Raises:
        InputError: A table cannot be read, or can be read in two ways, or no prediction is for an
            item with a gold label. This is checked before the rater is loaded.

    Example:
        >>> items = pd.read_csv("examples/stance.csv")
        >>> said = pd.read_csv("examples/predictions.csv")
        >>> ut.audit(items, said, rater=None).answers.question_id.tolist()
        ['beats_majority', 'misses_a_label']
    """
    known = items_of(GivenFrame.of(items, "items", MAX_ROWS), target, ["label"])
    said = predictions_of(_as_table(predictions), known)
    people = None
    if ratings is not None:
        people = ratings_of(GivenFrame.of(ratings, "ratings", MAX_ROWS), known)
    known = scored_items(known, said)
    if rater is not None and "sici" not in known:
        known = _rated(known, rater)
    return audit_of(known, said, check_rater(known, people, seed))


def scored_items(items: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the `items` with a gold label, in a fixed order. Some must have `predictions`."""
    labelled = items[items.label.notna()]
    if not labelled.item_id.isin(predictions.item_id).any():
        raise InputError("No prediction is for an item with a gold label. Fill in their `label`.")
    return labelled.sort_values(["text", "target", "gold", "item_id"], ignore_index=True)


def audit_of(items: pd.DataFrame, predictions: pd.DataFrame, rater_auc: Estimate) -> Audit:
    """Audit predictions that have been read. This is `audit` without the readers and the rater.

    Args:
        items: What `scored_items` gives, with SICI and its dimensions if they are known.
        predictions: What `predictions_of` gives.
        rater_auc: The result of the rater's control, which is unknown if it has had none.

    Returns:
        The audit.
    """
    systems = systems_of(items, predictions)
    found, pairs = list(map(slopes, systems)), list(scores.compare(systems))
    table = scores.scores(systems)
    questions = [
        question
        for system, own in zip(systems, found, strict=True)
        for question in system_questions(system, table, own, rater_auc)
    ]
    return Audit(
        answers_table("stance", [*questions, *pair_questions(pairs, systems)]),
        confusion=scores.confusion(systems),
        scores=table,
        errors=scores.worst_errors(systems, items),
        calibration=scores.calibration(systems),
        difficulty=difficulty(systems, found),
        pairs=scores.pairs(pairs),
    )


def _as_table(predictions: pd.DataFrame | Iterable[str | None]) -> GivenFrame:
    if isinstance(predictions, pd.Series):
        predictions = predictions.to_frame("prediction")
    if isinstance(predictions, pd.DataFrame):
        return GivenFrame.of(predictions, "predictions", MAX_PREDICTIONS)
    if isinstance(predictions, str | dict | set) or not isinstance(predictions, Iterable):
        raise InputError("`predictions` must be a data frame, or a list of labels.")
    frame = pd.DataFrame({"prediction": ["" if each is None else each for each in predictions]})
    return GivenFrame(frame, "predictions", MAX_PREDICTIONS)


def _rated(items: pd.DataFrame, rater: Any) -> pd.DataFrame:
    if (items.target == NO_TARGET).all():
        raise InputError(
            "`items` has no column for target, which the rater needs. Add it, or state it once, as "
            "in target='school uniforms', or pass rater=None to leave out the question about SICI."
        )
    model = load_model(rater)
    light = model.spec.name == DEFAULT_RATER and model.spec.rates_by == "yes_no"
    return items.join(sici(items[["text", "target"]], model, light=light)[list(MEASURES)])
