"""Runs the methods, and collects their predictions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from undertone.errors import InputError
from undertone.models.interface import LanguageModel
from undertone.papers.stance.items import LABELS
from undertone.papers.stance.methods.catalogue import Method
from undertone.papers.stance.methods.desk import Desk, PerItem, fill_slots
from undertone.papers.stance.settings import NoteSettings
from undertone.status import Status


@dataclass(frozen=True)
class MethodInputs:
    """The tables that the methods draw on.

    Attributes:
        items: The items to answer.
        exemplars: Their examples and passages.
        ratings: One rater's ratings.
        other_votes: The other voters' zero-shot predictions, or None if there is no vote.
        bias: The predictor's `label_bias`, if its labels are to be calibrated. Every method has the
            zero-shot prompt's, as a bias of its own would take out the shift that it brings about.
    """

    items: pd.DataFrame
    exemplars: pd.DataFrame
    ratings: pd.DataFrame
    other_votes: pd.DataFrame | None
    bias: pd.DataFrame | None = None


def run_methods(
    model: LanguageModel,
    methods: Sequence[Method],
    inputs: MethodInputs,
    settings: NoteSettings,
    seed: int,
) -> pd.DataFrame:
    """Have a model answer the items with each method in turn, each at a desk of its own."""
    slots = fill_slots(inputs.items, inputs.exemplars, inputs.ratings)
    votes = [] if inputs.other_votes is None else _by_voter(inputs.other_votes, slots.index)
    borrowed = inputs.exemplars[inputs.exemplars.cross_corpus]
    bias = None if inputs.bias is None else inputs.bias.loc[slots.index]
    tables = []
    for method in methods:
        logging.info("method %s", method.name)
        desk = Desk(model, slots, votes, settings, seed, bias)
        labels = _labels(method, desk)
        columns = {
            "item_id": slots.index,
            "label": labels,
            "status": [
                Status.OK if label else desk.failures.get(row, Status.UNREADABLE)
                for row, label in enumerate(labels)
            ],
            "cut_notes": desk.cut_notes,
            "cross_corpus": slots.index.isin(borrowed.item_id[borrowed.slot.isin(desk.used_slots)]),
        }
        tables.append(pd.DataFrame(columns).assign(method=method.name, family=method.family))
    return pd.concat(tables, ignore_index=True).assign(model=model.spec.name)


def _labels(method: Method, desk: Desk) -> PerItem:
    try:
        labels = method.run(desk)
    except InputError as error:
        raise InputError(f"In the method '{method.name}': {error}") from error
    if labels is None or len(labels) != len(desk.slots) or not set(labels) <= {*LABELS, None}:
        raise InputError(
            f"The method '{method.name}' must return, for each of the {len(desk.slots)} items, "
            f"{', '.join(LABELS)} or None, as desk.decide does."
        )
    return list(labels)


def _by_voter(predictions: pd.DataFrame, item_ids: pd.Index) -> list[PerItem]:
    return [
        [label if label in LABELS else None for label in rows.label.loc[item_ids].fillna("")]
        for _, rows in predictions.set_index("item_id").groupby("model", sort=False)
    ]
