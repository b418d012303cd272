"""Reads people's labels of a sample, and checks that they can correct the model's."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.annotation.human_labels import (
    CODER,
    DRAW_WEIGHT,
    FEWEST_COPIED,
    LabelTable,
    Reader,
    Unit,
    drawn_chances,
    read_label_table,
    refuse_copied,
)
from undertone.inputs.tables.columns import Column, normalised
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.values import check_values, read_flags
from undertone.questions.measure.estimates import Sample
from undertone.questions.measure.model import Model
from undertone.stats.sampling import chances, log_likelihood

FEWEST_LABELS = 20
FEWEST_OF_A_NEW_CLASS = 3  # uses of a word that the model never gave. Fewer may be slips
MOST_Z = 4.5  # standard errors, which a random sample exceeds in one of 150,000 columns
SURE_OF_A_SHEET = 7  # a log-likelihood, which under 1 in 1,000 simple random samples reach
ITEMS = Unit(
    "item",
    "item_id",
    [
        {
            "item_id": Column(
                "item_id data.item_id",
                "data.id",
                True,
                "post_id tweet_id comment_id msg_id message_id text_id doc_id id",
            ),
            "text": Column("text data.text"),
            "probability": Column("probability data.probability"),
            **DRAW_WEIGHT,
            **CODER,
        }
    ],
)


class People(NamedTuple):
    """People's labels as they were `read`, and the `sample` of items that have all of them.

    `classes` are the model's, and then any that only people use.
    """

    read: LabelTable
    sample: Sample
    classes: Mapping[str, list[str]]


def read_people(given: OwnFile | pd.DataFrame, model: Model) -> People:
    """Read people's labels of the model's, and weigh each item by its chance of being drawn.

    Raises:
        InputError: A cell cannot be read, the rows do not fit the items, or the labels are too few,
            the model's own, or on no random sample.
    """
    read, classes = read_labels(given, model)
    table, values = read.table, read.values
    if lacking := [name for name in model.labels if name not in values]:
        table.refuse(f"it has no labels for '{lacking[0]}', which a model labelled too. Add them.")
    values = values.dropna()
    if len(values) < FEWEST_LABELS:
        table.refuse(
            f"{len(values)} items are labelled, and a correction needs {FEWEST_LABELS}. Add some."
        )
    positions = values.index.to_numpy()
    for name, true in values.items():
        _check_classes(table, model, name, true)
        if (true == model.said[name][positions]).all():
            _check_not_copied(table, model, name, true)
    weights = 1 / _chances(read, positions, model)
    weights *= len(model.has_said) / weights.sum()
    # By its position, a sample shows that the table has grown since the draw.
    known = model.known.assign(**{"their position": np.arange(len(model.known), dtype="float32")})
    _check_drawn(table, known, positions, weights)
    labels = {name: values[name].to_numpy() for name in model.labels}
    return People(read, Sample(positions, labels, weights), classes)


def read_labels(
    given: OwnFile | pd.DataFrame, model: Model
) -> tuple[LabelTable, dict[str, list[str]]]:
    """Read the labels, each as the model's is held, and list the classes of those that have any."""
    classes = {name: model.classes(name) for name in model.labels if model.classes(name)}
    readers: dict[str, Reader] = {
        name: _ratings if model.is_rating(name) else read_flags for name in model.labels
    }
    readers |= {name: partial(_classes, known) for name, known in classes.items()}
    averaged = [name for name in model.labels if model.is_rating(name)]
    return read_label_table(given, model.items.shown, readers, averaged, ITEMS), classes


def has_lost_weights(read: LabelTable, model: Model) -> bool:
    """Tell a sheet without its weights from a simple random sample, by which items it has."""
    is_small = len(read.answered) < len(model.has_said) / 2
    if not (_is_bare(read.table) and is_small):
        return False
    return log_likelihood(model.draw_weights, read.answered) > SURE_OF_A_SHEET


def _is_bare(table: OwnTable) -> bool:
    return "draw_weight" not in table and "probability" not in table


def _chances(read: LabelTable, positions: np.ndarray, model: Model) -> np.ndarray:
    if has_lost_weights(read, model):
        read.table.file.note(
            "It has no `draw_weight`, but its items are a sheet's, and get their weights."
        )
        return chances(model.draw_weights[positions], len(model.has_said))
    return drawn_chances(read, positions, len(model.has_said))


def _ratings(table: OwnTable, column: str) -> pd.Series:
    numbers = read_numbers(table, column)
    check_values(table, column, numbers.dropna(), is_covariate=False)
    return numbers


def _classes(classes: list[str], table: OwnTable, column: str) -> pd.Series:
    """Read classes as their positions in `classes`, to which people's own are added."""
    uses = table.groups(column).value_counts().sort_index()
    for name in uses.index[uses >= FEWEST_OF_A_NEW_CLASS]:
        if normalised(name) not in map(normalised, [*classes, *table.file.labels]):
            table.file.note(f"People use the class '{name}', which the model never gave.")
            classes.append(name)
    named = table.labels(column, {name: normalised(name) for name in classes})
    return named.map({name: place for place, name in enumerate(classes)})


def _check_not_copied(table: OwnTable, model: Model, name: str, true: pd.Series) -> None:
    """Refuse labels that all equal the table's, if they seem to have been taken from it."""
    if name in model.items.confidence:
        refuse_copied(table, name, model.items.confidence[name][true.index])
    elif _is_bare(table) and len(true) - true.value_counts().max() >= FEWEST_COPIED:
        table.refuse(
            f"all {len(true):,} values of '{name}' are the same as the table's, and check nothing. "
            "If the model labelled another column, name that with --label, or `labels` in Python. "
            "If people really agreed on all, add a column `probability` that holds "
            f"{len(true) / len(model.has_said):.3g}, each item's chance of being drawn."
        )


def _check_classes(table: OwnTable, model: Model, name: str, true: pd.Series) -> None:
    """A rare yes may well be missing from a sample, and its share still has an interval."""
    classes = dict(enumerate(model.classes(name)))
    if not classes and not model.is_rating(name):
        classes = {0: "no", 1: "yes"} if name in model.formula.predictors else {0: "no"}
    for code, word in classes.items():
        if code not in set(true) and code in model.said[name]:
            table.refuse(
                f"no person gave '{name}' the class '{word}', which the model uses. If an empty "
                "cell stands for it, write it there. Otherwise have more items labelled, or merge "
                "that class with another."
            )


def _check_drawn(
    table: OwnTable, known: pd.DataFrame, positions: np.ndarray, weights: np.ndarray
) -> None:
    """Refuse a sample whose items, as they are weighted, are unlike all in what is known of all."""
    shares, everyone = weights / weights.sum(), known.to_numpy()
    means, sampled = everyone.mean(axis=0, dtype=float), everyone[positions].astype(float)
    gaps = shares @ sampled - means
    spread = everyone[:: 1 + len(everyone) // 50_000].var(axis=0, dtype=float)
    by_sample = np.square(shares) @ np.square(sampled - means - gaps)
    errors = np.sqrt(np.maximum(by_sample, spread * (shares @ shares)))
    if (is_far := (np.abs(gaps) > MOST_Z * errors) & (errors > 1e-9)).any():
        remedy = (
            "Fill the sheet from its top, keep every row, and add no items to the table."
            if "draw_weight" in table
            else "If they are a sheet's, keep its column `draw_weight`. If they were drawn with "
            "other unequal chances, give each one's in a column `probability`."
        )
        table.refuse(
            f"its items are no random sample, as they differ from the rest in "
            f"'{known.columns[is_far.argmax()]}'. {remedy} If that column holds people's labels, "
            "take it out of the table."
        )
