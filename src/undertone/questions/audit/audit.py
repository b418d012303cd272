"""Where does my classifier fail? Read the tables, rate the items, and answer for each system."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from undertone.annotation.sici.rating import DEFAULT_RATER, RATINGS, sici, with_rater
from undertone.errors import InputError
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import ITEMS, NO_TARGET, UserTable, read_every_item
from undertone.inputs.items.stance import MEASURES
from undertone.models.load import load_model
from undertone.questions.audit import scores
from undertone.questions.audit.answers import pair_questions, system_questions
from undertone.questions.audit.difficulty import DIFFICULTY, check_rater, difficulty, slopes
from undertone.questions.audit.systems import systems_of
from undertone.report.answers import answers_in_words, answers_table
from undertone.stats.estimate import Estimate

TABLES = {
    "confusion": scores.CONFUSION,
    "scores": scores.SCORES,
    "errors": scores.ERRORS,
    "calibration": scores.CALIBRATION,
    "difficulty": DIFFICULTY,
    "pairs": scores.PAIRS,
}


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
        items: The items as they were read, with their ids.
        ratings: The rater's scores for the items with a gold label. It is empty if none ran.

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
    items: pd.DataFrame = field(repr=False)
    ratings: pd.DataFrame = field(repr=False)

    def __str__(self) -> str:
        return answers_in_words(self.answers)


def audit(
    items: UserTable,
    predictions: UserTable | Iterable[str | None],
    *,
    rater: Any = DEFAULT_RATER,
    light: bool | None = None,
    target: str | None = None,
    ratings: UserTable | None = None,
    rater_auc: tuple[float, float, float] | None = None,
    seed: int = 0,
) -> Audit:
    """Find where stance classifiers fail, and whether the items' difficulty explains it.

    Each table is a data frame, or the path of a file that the command would take.

    Args:
        items: A table with `text` and the gold `label`, and if you have them `target`,
            `item_id`, `author` and `thread`, under their names in docs/own-data.md. If it has
            `sici` already, as from the function of that name, no model is loaded. Items without a
            gold label are left out.
        predictions: A table with `prediction`, and if you have them `item_id`, `system` and
            `confidence`, which is the probability of that label. Or just the labels. Without ids,
            each system needs one for every item, in the items' order. A missing label is wrong.
        rater: The model that rates the items' SICI, as for `sici`. With None they are not
            rated, and the question about SICI is not asked.
        light: Whether the light rater helps it, as for `sici`.
        target: The one target of all items, if they have no column for it. Only a rater needs it.
        ratings: People's scores for some items: `item_id`, and any of SICI's dimensions, from 0 to
            4. They check the rater, without which the answer about SICI cannot be no.
        rater_auc: In place of `ratings`, the result of a check of the rater that was made
            elsewhere: its AUC, and the two ends of that AUC's 95% interval.
        seed: Draws the resamples of the check by `ratings`.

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
    auc = None if rater_auc is None else _checked_auc(rater_auc, ratings)
    tables = read_tables(items, predictions, ratings, target, has_rater=rater is not None)
    scored, rated = tables.scored, pd.DataFrame(columns=list(RATINGS.columns))
    if rater is not None and "sici" not in scored:
        rated = rate(scored, rater, light)
        scored = scored.join(rated[list(MEASURES)])
    auc = auc or check_rater(scored, tables.ratings, seed)

    systems = systems_of(scored, tables.predictions)
    found, pairs = list(map(slopes, systems)), list(scores.compare(systems))
    table = scores.scores(systems)
    questions = [
        question
        for system, own in zip(systems, found, strict=True)
        for question in system_questions(system, table, own, auc)
    ]
    return Audit(
        answers_table("stance", [*questions, *pair_questions(pairs, systems)]),
        confusion=scores.confusion(systems),
        scores=table,
        errors=scores.worst_errors(systems, scored),
        calibration=scores.calibration(systems),
        difficulty=difficulty(systems, found),
        pairs=scores.pairs(pairs),
        items=tables.items,
        ratings=tables.items[["item_id"]].merge(rated),
    )


class Tables(NamedTuple):
    """The user's tables, as they were read.

    Attributes:
        items: Those whose text can be used, in the user's order.
        scored: Those with a gold label too, in an order that does not follow the user's.
        predictions: Each system's label for each item that it answers.
        ratings: People's mean scores for some items, if there are any.
    """

    items: pd.DataFrame
    scored: pd.DataFrame
    predictions: pd.DataFrame
    ratings: pd.DataFrame | None


def read_tables(
    items: UserTable,
    predictions: UserTable | Iterable[str | None],
    ratings: UserTable | None,
    target: str | None,
    has_rater: bool = True,
) -> Tables:
    """Read an audit's tables, and check them against each other. No model is loaded."""
    every = read_every_item(items, target, needed=["label"])
    said = read_predictions(predictions, every)
    people = None if ratings is None else read_ratings(ratings, every)
    scored = every[every.label.notna()]
    if not scored.item_id.isin(said.item_id).any():
        raise InputError("No prediction is for an item with a gold label. Fill in their `label`.")
    if has_rater and "sici" not in scored and (scored.target == NO_TARGET).all():
        raise InputError(
            "The items have no column for target, which the rater needs. Add it, or state one "
            "target for all items, with --target, or `target` in Python. There, rater=None leaves "
            "out the question about SICI."
        )
    usable = every.loc[every.usable, list(ITEMS.columns)].reset_index(drop=True)
    scored = scored.sort_values(["text", "target", "gold", "item_id"], ignore_index=True)
    return Tables(usable, scored, said, people)


def rate(items: pd.DataFrame, rater: Any, light: bool | None) -> pd.DataFrame:
    """Have the rater score the items, and give their rows of `RATINGS`, under the same index."""
    model = load_model(rater)
    return with_rater(sici(items[["item_id", "text", "target"]], model, light=light), model, light)


def _checked_auc(auc: object, ratings: UserTable | None) -> Estimate:
    if ratings is not None:
        raise InputError("`ratings` and `rater_auc` both check the rater. Give one of them.")
    values = list(auc) if isinstance(auc, Iterable) else []
    # NaN passes, as the result of a check that had too few items.
    are_shares = (isinstance(v, Real) and not (v < 0 or float(v) > 1) for v in values)
    if len(values) != 3 or not all(are_shares):
        raise InputError(f"`rater_auc` must be three numbers from 0 to 1, and is {auc!r}.")
    return Estimate(*values)
