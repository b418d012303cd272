"""Reads the predictions of the user's classifiers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.confidence import AS_IT_IS, label_of, read_confidences
from undertone.inputs.items.matching import (
    check_offset,
    match_predictions,
    matching_columns,
)
from undertone.inputs.items.reader import (
    GROUP_COLUMNS,
    ID,
    ITEM_COLUMNS,
    MAX_ROWS,
    UserTable,
    opened,
)
from undertone.inputs.items.stance import (
    GOLD_HEADER,
    NONE,
    UNRELATED,
    disagreement,
    label_columns,
    may_have_lost_none,
    read_labels,
)
from undertone.inputs.tables.columns import Column, normalised, possible_names
from undertone.inputs.tables.given import (
    LIKE_AN_ID,
    Given,
    GivenFile,
    GivenFrame,
    note_use,
    other_cells,
)
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.status import Status
from undertone.wording import listed

OWN_SYSTEM = "your "  # starts the name of a user's system, which no catalogue's name can
MAX_PREDICTIONS = 10 * MAX_ROWS
MAX_SYSTEMS = 200  # each two are compared
MOST_INSPECTED = 30  # other columns
MOST_CODES = 10  # distinct values of a column that may be coded labels
PREDICTED = Column("prediction predicted pred predicted_label", "label stance", required=True)
OPTIONAL = {
    "system": Column("system model"),
    "confidence": Column(AS_IT_IS, "confidence", rare="probability prob conf"),
}
OUTPUT_HEADER = re.compile(r"(?i)output|hat$|answer|response|reply|completion|generat|guess|logit")


def read_predictions(
    predictions: UserTable | Iterable[str | None], items: pd.DataFrame | None
) -> pd.DataFrame:
    """Read a table with a label for each item and system, or one system's labels.

    Args:
        predictions: Without ids, each system needs a row for every item, in the items' order.
        items: What `read_every_item` gives, or None while a corpus's items are not yet known.

    Returns:
        The columns item_id, model, label, status, confidence, and `predicted`, which is the label
        with `unrelated` apart if the gold labels have it so. An empty label is a wrong answer.
    """
    if isinstance(predictions, pd.Series):
        predictions = predictions.to_frame("prediction")
    if isinstance(predictions, pd.DataFrame | str | PathLike | OwnFile):
        with opened(predictions, "predictions", "predictions", MAX_PREDICTIONS) as given:
            return _predictions(given, items)
    if isinstance(predictions, dict | set) or not isinstance(predictions, Iterable):
        raise InputError("`predictions` must be a data frame, a file, or a list of labels.")
    frame = pd.DataFrame({"prediction": ["" if each is None else each for each in predictions]})
    return _predictions(GivenFrame(frame, "predictions", MAX_PREDICTIONS), items)


def _predictions(given: Given, items: pd.DataFrame | None) -> pd.DataFrame:
    # In Python a column is named by renaming it, and `label` may be taken by the gold one.
    column = "label" if isinstance(given, GivenFile) else "prediction"
    text = Column("text", rare=f"{TEXT.usual} {TEXT.vague}")  # which confirms a match by row
    common = {column: PREDICTED, **OPTIONAL}
    table = given.read([{"item_id": replace(ID, required=True), **common}, common | {"text": text}])
    telling = sorted(table.other_headers, key=lambda h: not (LIKE_AN_ID.search(h) or label_of(h)))
    others = other_cells(given, table, telling[:MOST_INSPECTED])
    systems = _systems(table)
    if items is None:
        ids = table.ids("item_id") if "item_id" in table else systems.groupby(systems).cumcount()
        matched = pd.DataFrame({"item_id": ids.astype("str"), "label": None, "usable": True})
    else:
        found = match_predictions(table, others, given.index, systems, items)
        matched = items[["item_id", "label", "usable"]].iloc[found].set_axis(systems.index)
    said = _labels(table, column, others, matched.label)
    rows = pd.DataFrame({"item_id": matched.item_id, "model": OWN_SYSTEM + systems})
    if (again := rows.duplicated()).any():
        row = table.file.locate(again.idxmax()).rpartition(", ")[2]
        table.refuse(
            f"the item {rows.item_id[again].iloc[0]} has a second prediction in {row}. Keep one, "
            "or name the column that tells the systems apart: "
            f"{table.file.column_remedy('system')}."
        )
    used = [header for header in map(str, others) if label_of(header)]
    used += [] if items is None else matching_columns(others, items)
    note_use(table, used, "to match the rows, or as probabilities")
    gold = set() if items is None else set(items.gold.dropna().unique())
    labels = said.replace(UNRELATED, NONE)
    lost = may_have_lost_none(given, table.headers[column], labels)
    if items is not None:
        _check_none_was_kept(items, labels, lost)
        for own in systems.groupby(systems).indices.values():
            check_offset(table, items, found[own], labels.iloc[own])
    if UNRELATED not in gold and {NONE, UNRELATED} <= set(said.unique()):
        table.file.note(f"'{UNRELATED}' counts as none, as the gold labels do not have both.")
    right = (labels == matched.label).astype("boolean").where(matched.label.notna())
    rows = rows.assign(
        label=labels,
        predicted=said if UNRELATED in gold else labels,
        confidence=read_confidences(table, others, said, right, systems, len(gold)),
        status=labels.isna().map({False: Status.OK, True: Status.UNREADABLE}),
    )[matched.usable]
    table.note_rows(rows.label.isna(), "Predictions without a label, which count as wrong")
    if items is not None:
        _note_left_out(table, rows, items[items.usable])
    return rows


def _systems(table: OwnTable) -> pd.Series:
    if "system" not in table:
        return pd.Series("system", table.cells.index)
    systems = table.text("system")
    if (count := systems.nunique()) > MAX_SYSTEMS:
        table.refuse(
            f"'{table.headers['system']}' names {count:,} systems, and an audit compares up to "
            f"{MAX_SYSTEMS}. Split it, or if those are no systems: "
            f"{table.file.ignore_remedy('system')}."
        )
    return systems


def _labels(table: OwnTable, column: str, others: pd.DataFrame, gold: pd.Series) -> pd.Series:
    """Read the predicted labels, unless their header may be the gold's and another the system's."""
    header = table.headers[column]
    is_named = column in table.file.columns or "pred" in header.casefold()
    if not is_named and (named := [h for h in table.other_headers if "pred" in h.casefold()]):
        _refuse_for(table, column, named[0])
    said = read_labels(table, column)
    if said.isna().all():
        table.refuse(f"the column '{header}' holds no label. Fill it in.")
    labels = said.replace(UNRELATED, NONE)
    is_gold = disagreement(labels, gold) == 0
    for other, rival in label_columns(others).items():
        is_copy = GOLD_HEADER.search(other) or disagreement(rival, gold) == 0
        if disagreement(rival, labels) > 0 and (is_gold or not is_copy):
            if not is_named:
                _refuse_for(table, column, other)
            table.file.note(
                f"The predictions are those in '{header}', and not '{other}'. To audit both, give "
                "each its own rows, and its name in a column `system`."
            )
    if is_gold and not is_named:  # a perfect system, unless something else may be the system's
        of_items = possible_names({**ITEM_COLUMNS, **GROUP_COLUMNS}, {})
        for other, cells in others.items():
            is_known = normalised(other) in of_items or LIKE_AN_ID.search(other)
            is_coded = 1 < cells.nunique() <= MOST_CODES
            if not is_known and (is_coded or OUTPUT_HEADER.search(other) or label_of(other)):
                _refuse_for(table, column, other)
    return said


def _refuse_for(table: OwnTable, column: str, rival: str) -> None:
    file, header = table.file, table.headers[column]
    slot, form = ("<its header>", str) if isinstance(file, OwnFile) else ("<its name>", repr)
    remedy = file.column_remedy(column)
    table.refuse(
        f"'{header}' may be the gold label, and '{rival}' your system's. Name the predictions: "
        f"{remedy.replace(slot, form(rival))}, or else {remedy.replace(slot, form(header))}."
    )


def _check_none_was_kept(items: pd.DataFrame, labels: pd.Series, lost: bool) -> None:
    """Refuse missing labels in place of none, if the other table has none, or lost it too."""
    names = ["`predictions`"] if lost and (items.label == NONE).any() else []
    if items.lost_none.any() and (lost or (labels == NONE).any()):
        names = ["`items`", *["`predictions`"] * lost]
    if names:
        raise InputError(
            f"Many labels of {listed(names)} are missing, and none is 'none'. pandas reads the "
            "word None as missing. If that is the cause, pass keep_default_na=False to read_csv, "
            "or use .fillna('none'). If they are really missing, use .fillna('')."
        )


def _note_left_out(table: OwnTable, rows: pd.DataFrame, items: pd.DataFrame) -> None:
    table.note_rows(~items.item_id.isin(rows.item_id), "Items left out, with no prediction")
    counts = rows.model.value_counts().sort_index()
    for model, count in counts[counts < rows.item_id.nunique()].items():
        table.file.note(
            f"'{model.removeprefix(OWN_SYSTEM)}' answers only {count:,} of {len(items):,} items."
        )
