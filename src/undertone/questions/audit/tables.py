"""Reads an audit's tables, checks them against each other, and has a classifier predict."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from undertone.annotation.sici.rating import DEFAULT_RATER
from undertone.errors import InputError
from undertone.inputs.items.labels import STANCE, Labels
from undertone.inputs.items.other_columns import COLUMN
from undertone.inputs.items.predictions import (
    BESIDE_THE_ITEMS,
    predictions_beside,
    read_predictions,
)
from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import NO_TARGET, USES, UserTable, opened, read_item_table
from undertone.inputs.tables.given import note_use
from undertone.inputs.tables.sources import MOST_QUOTED, OwnFile, Source
from undertone.questions.audit.leaks import leaking_columns
from undertone.wording import listed

if TYPE_CHECKING:
    from undertone.models.local.classifier import Classifier

AUTO = "auto"
FEWEST_FOR_TOPICS = 200  # distinct texts


class Tables(NamedTuple):
    """The user's tables, as they were read.

    Attributes:
        source: The file or data frame of the items.
        every: All its rows, as `read_every_item` has them.
        predictions: Each system's label for each item that it answers, if any were given.
        ratings: People's mean scores for some items, if there are any.
    """

    source: Source
    every: pd.DataFrame
    predictions: pd.DataFrame | None
    ratings: pd.DataFrame | None

    @property
    def scored(self) -> pd.DataFrame:
        """The items with a gold label, in an order that does not follow the user's."""
        order = self.every.filter(["text", "text_pair", "target", "gold", "item_id"]).columns
        return self.every[self.every.label.notna()].sort_values(list(order), ignore_index=True)

    @property
    def is_stance(self) -> bool:
        """Whether the gold labels are those of stance."""
        return bool(self.every.is_stance.any())

    @property
    def has_targets(self) -> bool:
        """Whether the items have what a rater needs."""
        return bool((self.every.target[self.every.usable] != NO_TARGET).any())


def read_tables(
    items: UserTable,
    predictions: Any,
    ratings: UserTable | None = None,
    target: str | None = None,
    stated: Mapping[str, str] | None = None,
    has_model: bool = False,
) -> Tables:
    """Read the tables. Without `predictions` or a model, those are among the items' columns.

    No model is loaded. The file own.stance may have only the labels of stance.
    """
    is_one_table = predictions is None and not has_model
    labels = STANCE if isinstance(items, OwnFile) and items.name == "stance" else None
    with opened(items, "items", "audit") as given:
        read = read_item_table(
            given, target, ["label"], BESIDE_THE_ITEMS if is_one_table else {}, labels
        )
        said, used = predictions_beside(given, read, stated or {}) if is_one_table else (None, [])
        source, used = read.table.file, [*read.used, *used]
        note_use(read.table, used, USES)
        unused = [repr(header) for header in read.table.other_headers if header not in used]
        if unused and not isinstance(source, OwnFile):  # whose notes list them already
            source.note(f"No slice uses these columns: {', '.join(unused[:MOST_QUOTED])}.")
        if predictions is not None:
            said = read_predictions(predictions, read.items, stated)
        if leaks := [] if said is None else leaking_columns(read.items, said):
            source.note(
                f"No slice uses {listed(repr(name.removeprefix(COLUMN)) for name in leaks)}, whose "
                "values give away what a system predicted, or whether it was right."
            )
    ids = read.items.item_id[read.items.label.notna()]
    if ids.empty or not (said is None or ids.isin(said.item_id.unique()).any()):
        raise InputError("No prediction is for an item with a gold label. Fill in their `label`.")
    people = None if ratings is None else read_ratings(ratings, read.items)
    return Tables(source, read.items.drop(columns=leaks), said, people)


def rater_for(tables: Tables, rater: Any) -> Any:
    """Decide which model rates the items' SICI, if any does."""
    if rater is None or "sici" in tables.every:
        return None
    if isinstance(rater, str) and rater == AUTO:
        if tables.is_stance and not tables.has_targets:
            tables.source.note(
                "Its SICI is not rated, as that needs a target. State one to have it."
            )
        return DEFAULT_RATER if tables.is_stance and tables.has_targets else None
    if not tables.has_targets:
        raise InputError(
            "The items have no column for target, which the rater needs. Add it, or state one "
            "target for all items, with --target, or `target` in Python. To leave out the question "
            "about SICI, use the command audit, or rater=None."
        )
    return rater


def has_topics(items: pd.DataFrame) -> bool:
    """Say whether there are enough texts to cluster."""
    return bool(items.text.nunique() >= FEWEST_FOR_TOPICS)


def classified(tables: Tables, model: "Classifier", stated: Mapping[str, str]) -> pd.DataFrame:
    """Have a classifier predict, once its labels are known to fit, as `read_predictions` does."""
    every, stated = tables.every, {**tables.source.labels, **stated}
    known, name = Labels.of_items(every), model.spec.name
    if unknown := known.unknown(model.labels, stated):
        problem, remedy = known.advice(unknown, tables.source)
        raise InputError(f"The model {name} gives '{unknown[0]}', which {problem}. {remedy}")
    rows = every[every.label.notna()]
    shares = model.classify(list(rows.text), list(rows.text_pair) if "text_pair" in rows else None)
    table = shares.add_prefix("p_").assign(
        item_id=rows.item_id.array, prediction=shares.idxmax(axis=1)
    )
    return read_predictions({name: table}, every.assign(numbered=False), stated)
