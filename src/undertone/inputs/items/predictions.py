"""Reads the predictions of the user's classifiers."""

import re
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.confidence import AS_IT_IS, likeliest, read_confidences
from undertone.inputs.items.labels import (
    GOLD_HEADER,
    Labels,
    check_codes,
    disagreement,
    has_none,
    may_have_lost_none,
)
from undertone.inputs.items.matching import (
    check_offset,
    match_predictions,
    matching_columns,
)
from undertone.inputs.items.outputs import as_table
from undertone.inputs.items.reader import (
    GROUP_COLUMNS,
    ID,
    ITEM_COLUMNS,
    MAX_ROWS,
    ItemTable,
    opened,
)
from undertone.inputs.items.stance import NONE, UNRELATED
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
ONE_SYSTEM = "system"
MAX_PREDICTIONS = 30 * MAX_ROWS
MAX_SYSTEMS = 200  # each two are compared
MOST_INSPECTED = 30  # other columns, besides the labels' probabilities
ROUNDING = 0.01  # of probabilities that sum to one
MOST_CODES = 10  # distinct values of a column that may be coded labels
OR_PROBABILITIES = "Or give each label's probability, in a column p_<label> for each."
PREDICTED = Column(
    "prediction predicted pred predicted_label", "label stance", True, "y_pred", OR_PROBABILITIES
)
OPTIONAL = {
    "system": Column("system model"),
    "confidence": Column(AS_IT_IS, "confidence", rare="probability prob conf score"),
}
# Among the items' own columns, a label is the gold one, and a score may be anything.
BESIDE_THE_ITEMS = {
    "prediction": Column(PREDICTED.usual, rare=PREDICTED.rare),
    "confidence": Column(AS_IT_IS, "confidence", rare="probability prob conf"),
}
STATUSES = pd.array([Status.OK, Status.UNREADABLE], dtype="str")
A_PROBABILITY = "a label's probability"
OUTPUT_HEADER = re.compile(r"(?i)output|hat$|answer|response|reply|completion|generat|guess|logit")


def read_predictions(
    predictions: Any, items: pd.DataFrame | None, stated: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Read a table with a label for each item and system, or what `as_table` takes of one system.

    Args:
        predictions: Without ids, each system needs a row for every item, in the items' order. A
            mapping has each system's under its name.
        items: What `read_every_item` gives, or None while a corpus's items are not yet known.
        stated: The gold label that each of some of the systems' labels means.

    Returns:
        The columns item_id, model, label, status, those of `read_confidences`, and `predicted`,
        which is the label with `unrelated` apart if the gold labels have it so. An empty label is a
        wrong answer.
    """
    if _is_long(predictions):  # one system at a time takes a fraction of the memory
        frames = (
            GivenFrame(own, f"predictions[predictions.system == {name!r}]", MAX_PREDICTIONS)
            for name, own in predictions.groupby("system", dropna=False)
        )
        parts = (_of_one_table(own, items, stated or {}, ONE_SYSTEM, own.name) for own in frames)
        return pd.concat(parts, ignore_index=True)
    if not isinstance(predictions, Mapping):
        return _of_one_table(predictions, items, stated or {}, ONE_SYSTEM, "predictions")
    if not 0 < len(predictions) <= MAX_SYSTEMS:
        raise InputError(
            f"`predictions` must have the predictions of 1 to {MAX_SYSTEMS} systems, each under "
            "its name. To give a label for each id, pass a data frame."
        )
    parts = (
        _of_one_table(own, items, stated or {}, str(name), f"predictions[{name!r}]")
        for name, own in predictions.items()
    )
    rows = pd.concat(parts, ignore_index=True)
    if rows.model.nunique() > len(predictions) or rows.duplicated(["model", "item_id"]).any():
        raise InputError(
            "Each entry of `predictions` must be one system. Drop the column `system`."
        )
    return rows


def _is_long(predictions: Any) -> bool:
    """Tell whether it is a large data frame of several systems, whose index means nothing."""
    return (
        isinstance(predictions, pd.DataFrame)
        and MAX_ROWS < len(predictions) <= MAX_PREDICTIONS
        and predictions.index.equals(pd.RangeIndex(len(predictions)))
        and "system" in predictions
        and predictions.system.nunique() <= MAX_SYSTEMS
    )


def predictions_beside(
    given: Given, read: ItemTable, stated: Mapping[str, str]
) -> tuple[pd.DataFrame, list[str]]:
    """Read the predictions in the items' own table, and list the further headers that they use."""
    table, systems = _with_stated(read.table, stated), pd.Series(ONE_SYSTEM, read.table.cells.index)
    of_labels = _of_labels(table, list(map(str, read.others)), Labels.of_items(read.items))
    of_labels = {
        h: label for h, label in of_labels.items() if h not in read.used or len(of_labels) > 1
    }
    if "prediction" not in table and len(of_labels) < 2:
        table.refuse(
            "it has no column for prediction. Give the predictions, or a model that makes them. If "
            f"they are in this table, name their column: {table.file.column_remedy('prediction')}. "
            f"{OR_PROBABILITIES}"
        )
    for header, names in read.others.filter(regex="(?i)^(system|model)$").items():
        if names.groupby(read.items.text.array).nunique().mean() > 1.5:
            table.refuse(
                f"its texts recur for each '{header}', so it seems to hold several systems. Give "
                "each item once as the items, and this table as the predictions."
            )
    found = np.arange(len(read.items))
    rows = _rows(given, table, "prediction", read.others, of_labels, systems, read.items, found)
    return rows, list(of_labels)


def _of_one_table(
    predictions: Any, items: pd.DataFrame | None, stated: Mapping[str, str], system: str, name: str
) -> pd.DataFrame:
    known = Labels.of_items(items)
    if isinstance(predictions, pd.Series):
        predictions = as_table(predictions, known, name).set_axis(predictions.index)
    elif not isinstance(predictions, pd.DataFrame | str | PathLike | OwnFile | GivenFrame):
        predictions = GivenFrame(as_table(predictions, known, name), name, MAX_PREDICTIONS)
    with opened(predictions, name, "predictions", MAX_PREDICTIONS) as given:
        # In Python a column is named by renaming it, and `label` may be taken by the gold one.
        column = "label" if isinstance(given, GivenFile) else "prediction"
        text = Column("text", rare=f"{TEXT.usual} {TEXT.vague}")  # which confirms a match by row
        one = Column("", required=True, rare=" ".join(known.headers(stated)))
        optional = OPTIONAL | ({"system": Column("system")} if known.meaning("model") else {})
        layouts = [
            {**keys, **said, **optional}
            for said in ({column: PREDICTED}, {A_PROBABILITY: one})
            for keys in ({"item_id": replace(ID, required=True)}, {"text": text})
        ]
        table = _with_stated(given.read(layouts), stated)
        first = [table.headers[A_PROBABILITY]] if A_PROBABILITY in table else []
        of_labels = _of_labels(table, [*first, *table.other_headers], known)
        rest = sorted(table.other_headers, key=lambda header: not LIKE_AN_ID.search(header))
        rest = [header for header in rest if header not in of_labels][:MOST_INSPECTED]
        others = other_cells(given, table, [*of_labels, *rest])
        of_labels = {header: label for header, label in of_labels.items() if header in others}
        systems, found, used = _systems(table, system), None, [h for h in of_labels if [h] != first]
        if items is not None:
            found = match_predictions(table, others, given.index, systems, items)
            used += matching_columns(others, items)
        note_use(table, used, "to match the rows, or as probabilities")
        return _rows(given, table, column, others, of_labels, systems, items, found)


def _with_stated(table: OwnTable, stated: Mapping[str, str]) -> OwnTable:
    return replace(table, file=replace(table.file, labels={**table.file.labels, **stated}))


def _of_labels(table: OwnTable, headers: list[str], known: Labels) -> dict[str, str]:
    """Find the label of each header that names one's probability. One like p_other may be new."""
    found = {header: known.of_header(header, table.file.labels) for header in headers}
    if not known.is_stance and any(
        label for header, label in found.items() if header.startswith("p_")
    ):
        found = {h: label or (h[2:] if h.startswith("p_") else None) for h, label in found.items()}
    return {header: label for header, label in found.items() if label}


def _rows(
    given: Given,
    table: OwnTable,
    column: str,
    others: pd.DataFrame,
    of_labels: Mapping[str, str],
    systems: pd.Series,
    items: pd.DataFrame | None,
    found: np.ndarray | None,
) -> pd.DataFrame:
    """Read the labels and probabilities of a table whose rows were `found` among the items."""
    known = Labels.of_items(items)
    if items is None:
        ids = table.ids("item_id") if "item_id" in table else systems.groupby(systems).cumcount()
        matched = pd.DataFrame({"item_id": ids.astype("str"), "label": None, "usable": True})
    else:
        matched = items[["item_id", "label", "usable"]].iloc[found].set_axis(systems.index)
    if column in table:
        said = _labels(table, column, others, matched.label, known)
    else:
        said = _likeliest(table, others, of_labels, known)
    rows = pd.DataFrame({"item_id": matched.item_id, "model": OWN_SYSTEM + systems})
    labels = known.merged(said)
    for own in systems.groupby(systems).indices.values():
        if (again := rows.item_id.iloc[own].duplicated()).any():
            row = table.file.locate(again.idxmax()).rpartition(", ")[2]
            table.refuse(
                f"the item {rows.item_id[again.idxmax()]} has a second prediction in {row}. Keep "
                "one, or name the column that tells the systems apart: "
                f"{table.file.column_remedy('system')}."
            )
        if items is not None and found is not None:
            check_offset(table, items, found[own], labels.iloc[own])
            check_codes(table, column, matched.label.iloc[own], labels.iloc[own])
    gold = set() if items is None else set(items.gold.dropna().unique())
    if items is not None:
        _check_none_was_kept(
            items, labels, may_have_lost_none(given, table.headers.get(column), labels)
        )
    if known.is_stance and UNRELATED not in gold and {NONE, UNRELATED} <= set(said.unique()):
        table.file.note(f"'{UNRELATED}' counts as none, as the gold labels do not have both.")
    right = (labels == matched.label).astype("boolean").where(matched.label.notna())
    rows = rows.assign(
        label=labels,
        predicted=said if UNRELATED in gold else labels,
        **read_confidences(table, others, of_labels, said, right, systems, gold),
        status=STATUSES.take(labels.isna().to_numpy(int)),
    )[matched.usable]
    table.note_rows(rows.label.isna(), "Predictions without a label, which count as wrong")
    if items is not None:
        _note_left_out(table, rows, items[items.usable])
    return rows


def _likeliest(
    table: OwnTable, others: pd.DataFrame, of_labels: Mapping[str, str], known: Labels
) -> pd.Series:
    said = likeliest(others, of_labels)
    lacking = set() if known.is_stance else set(known.spellings) - set(of_labels.values())
    if said.isna().all() or lacking:
        table.refuse(
            "it has no column for prediction, nor a probability for "
            f"{repr(min(lacking)) if lacking else 'each label'}. Add a column `prediction`. "
            f"{OR_PROBABILITIES}"
        )
    shares = others.apply(pd.to_numeric, errors="coerce")
    shares = shares.loc[:, shares.min().ge(0) & shares.max().le(1)]
    further = shares.drop(columns=list(of_labels), errors="ignore")
    if (shares.sum(axis=1) - 1).abs().median() < ROUNDING < further.sum(axis=1).max():
        table.refuse(
            f"'{further.columns[0]}' seems to be the probability of a label that no item has. "
            "Start the name of each label's column with p_, or add a column `prediction`."
        )
    table.file.note("The prediction is the label with the highest probability.")
    return said


def _systems(table: OwnTable, otherwise: str) -> pd.Series:
    if "system" not in table:
        return pd.Series(otherwise, table.cells.index)
    systems = table.text("system")
    if (count := systems.nunique()) > MAX_SYSTEMS:
        table.refuse(
            f"'{table.headers['system']}' names {count:,} systems, and an audit compares up to "
            f"{MAX_SYSTEMS}. Split it, or if those are no systems: "
            f"{table.file.ignore_remedy('system')}."
        )
    return systems


def _labels(
    table: OwnTable, column: str, others: pd.DataFrame, gold: pd.Series, known: Labels
) -> pd.Series:
    """Read the predicted labels, unless their header may be the gold's and another the system's."""
    header = table.headers[column]
    is_named = column in table.file.columns or "pred" in header.casefold()
    if not is_named and (named := [h for h in table.other_headers if "pred" in h.casefold()]):
        _refuse_for(table, column, named[0])
    said = known.read_predicted(table, column)
    if said.isna().all():
        table.refuse(f"the column '{header}' holds no label. Fill it in.")
    labels = known.merged(said)
    is_gold = disagreement(labels, gold) == 0
    is_beside_the_items = column == "prediction" and "label" in table
    for other, rival in () if is_beside_the_items else known.among(others).items():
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
            is_output = OUTPUT_HEADER.search(other) or known.of_header(other, {})
            if not is_known and (is_coded or is_output):
                _refuse_for(table, column, other)
    return said


def _refuse_for(table: OwnTable, column: str, rival: str) -> None:
    file, header = table.file, table.headers[column]
    table.refuse(
        f"'{header}' may be the gold label, and '{rival}' your system's. Name the predictions: "
        f"{file.naming(column, rival)}. If they are in '{header}': {file.naming(column, header)}."
    )


def _check_none_was_kept(items: pd.DataFrame, labels: pd.Series, lost: bool) -> None:
    """Refuse missing labels in place of none, if the other table has none, or lost it too."""
    names = ["`predictions`"] if lost and has_none(items.label) else []
    if items.lost_none.any() and (lost or has_none(labels)):
        names = ["`items`", *["`predictions`"] * lost]
    if names:
        raise InputError(
            f"Many labels of {listed(names)} are missing, and none is 'none'. pandas reads the "
            "word None as missing. If that is the cause, pass keep_default_na=False to read_csv, "
            "or use .fillna('none'). If they are really missing, use .fillna('')."
        )


def _note_left_out(table: OwnTable, rows: pd.DataFrame, items: pd.DataFrame) -> None:
    positions = pd.Index(rows.item_id.unique()).get_indexer(pd.Index(items.item_id))
    table.note_rows(pd.Series(positions < 0), "Items left out, with no prediction")
    counts = rows.model.value_counts().sort_index()
    for model, count in counts[counts < rows.item_id.nunique()].items():
        table.file.note(
            f"'{model.removeprefix(OWN_SYSTEM)}' answers only {count:,} of {len(items):,} items."
        )
