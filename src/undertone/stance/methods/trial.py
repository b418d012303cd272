"""Running the methods."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from undertone.errors import InputError
from undertone.models.interface import LanguageModel
from undertone.stance.items import LABELS
from undertone.stance.methods.catalogue import Method
from undertone.stance.methods.desk import Column, Desk
from undertone.stance.methods.slots import fill_slots
from undertone.stance.settings import NoteSettings
from undertone.status import Status


@dataclass(frozen=True)
class Materials:
    """The tables that methods draw on. `ballots` are the other voters' zero-shot predictions."""

    items: pd.DataFrame
    exemplars: pd.DataFrame
    ratings: pd.DataFrame
    ballots: pd.DataFrame | None


def try_methods(
    model: LanguageModel,
    methods: Sequence[Method],
    materials: Materials,
    settings: NoteSettings,
    seed: int,
) -> pd.DataFrame:
    slots = fill_slots(materials.items, materials.exemplars, materials.ratings)
    votes = [] if materials.ballots is None else _by_voter(materials.ballots, slots.index)
    borrowed = materials.exemplars[materials.exemplars.cross_corpus]
    tables = []
    for method in methods:
        logging.info("method %s", method.name)
        desk = Desk(model, slots, votes, settings, seed)
        labels = _labels(method, desk)
        columns = {
            "item_id": slots.index,
            "label": labels,
            "status": [
                Status.OK if label else desk.faults.get(row, Status.UNREADABLE)
                for row, label in enumerate(labels)
            ],
            "cut_notes": desk.cut_notes,
            "cross_corpus": slots.index.isin(borrowed.item_id[borrowed.slot.isin(desk.named)]),
        }
        tables.append(pd.DataFrame(columns).assign(method=method.name, family=method.family))
    return pd.concat(tables, ignore_index=True).assign(model=model.spec.name)


def _labels(method: Method, desk: Desk) -> Column:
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


def _by_voter(ballots: pd.DataFrame, item_ids: pd.Index) -> list[Column]:
    return [
        [label if label in LABELS else None for label in rows.label.loc[item_ids].fillna("")]
        for _, rows in ballots.set_index("item_id").groupby("model", sort=False)
    ]
