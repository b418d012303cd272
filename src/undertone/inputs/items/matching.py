"""Finds the item that each row of the predictions or the ratings is about.

Each way to match the rows is a reading. Where two readings fit and differ, the table is refused.
"""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from undertone.inputs.items.labels import GOLD_HEADER, Labels, disagreement
from undertone.inputs.items.reader import GROUP_COLUMNS, INDEX, ITEM_COLUMNS, KEY
from undertone.inputs.tables.columns import normalised, possible_names
from undertone.inputs.tables.given import LIKE_AN_ID
from undertone.inputs.tables.sources import UNLABELLED, OwnFile
from undertone.inputs.tables.table import OwnTable

COUNTER = re.compile(r"(?i)(unnamed: \d+|index|idx)?")  # what a program adds to any table it saves
MOST_MISMATCHED = 0.25  # of a copy of the gold labels, which may be of an older version
FEWEST_COPIES = 10
COPIED = {name: (ITEM_COLUMNS | GROUP_COLUMNS)[name] for name in ("text", "target", *GROUP_COLUMNS)}
OFFSETS = range(-3, 4)
CLEARLY = 2.5  # standard errors, by which one offset must fit better than each of the others


def by_id(table: OwnTable, items: pd.DataFrame) -> np.ndarray:
    """Find the position among the items of each row, by its column item_id."""
    table.text("item_id")
    ids, header, keys = table.ids("item_id"), table.headers["item_id"], _keys(items)
    own = keys.get(normalised(header), items.item_id)
    found = _positions(ids, own)
    is_unknown = pd.Series(found < 0, ids.index)
    if normalised(header) in keys or not (items.numbered.any() or is_unknown.all()):
        _check_range(table, header, ids, own)
        remedy = f"Use the items' ids, such as {own.iloc[0]}, or delete the row."
        table.reject(is_unknown, "item_id", "is no item's id", remedy)
        return found
    keys = {f"their '{key.name}'": key for key in keys.values() if key.name != INDEX}
    if items.numbered.any():
        numbers = pd.Series(range(len(items))).astype("str")
        if (index := items.get(KEY + INDEX, numbers)).equals(numbers):
            keys |= {"their number from 1": items.item_id, "their number from 0": numbers}
        else:  # the rows were sorted or filtered, so their numbers are no longer what they were
            keys["their index"] = index
    readings = _readings(ids, keys)
    name_it = "Name the items' id column as you do this one, or give them such a column."
    if not readings:
        like = f"Use the items' ids, such as {own.iloc[0]}." * (not items.numbered.any())
        table.reject(is_unknown | (not like), "item_id", "is no item's id", like or name_it)
    if not _agree(readings.values()):
        table.refuse(f"'{header}' may give the items by {' or by '.join(readings)}. {name_it}")
    table.file.note(f"'{header}' gives the items by {next(iter(readings))}.")
    return next(iter(readings.values()))


def match_predictions(
    table: OwnTable,
    others: pd.DataFrame,
    index: pd.Series | None,
    systems: pd.Series,
    items: pd.DataFrame,
) -> np.ndarray:
    """Find each row's position among the items: by id, by a shared column, by index, or by row.

    `others` are the table's other columns as text, and `index` is a data frame's, where it may mean
    something. The table is refused if two ways to match it differ, or if a column that it copies
    from the items shows that the rows do not match.
    """
    stated, keys = table.file.columns.get("item_id"), _keys(items)
    shared = {
        header: _positions(others[header], keys[normalised(header)])
        for header in map(str, others)
        if normalised(header) in keys and not COUNTER.fullmatch(header) and not stated
    }
    if "item_id" in table:
        found = by_id(table, items)
        shared = {} if table.headers["item_id"] == "item_id" else shared
        readings = {table.headers["item_id"]: found} | {
            h: p for h, p in shared.items() if p.min() >= 0
        }
    elif readings := shared:
        header, found = next(iter(shared.items()))
        if (unknown := others[header][found < 0]).size:
            _check_range(table, header, others[header], keys[normalised(header)])
            table.refuse(
                f"'{header}' has {unknown.iloc[0]!r}, which no item has. Delete such rows."
            )
        table.file.note(f"Its predictions are matched to the items by '{header}'.")
    else:
        found = _without_ids(table, others, index, systems, items)
    if not _agree(readings.values()):
        table.refuse(
            f"the columns {' and '.join(map(repr, readings))} match it to different items. Name "
            f"the right one, in both tables: {table.file.column_remedy('item_id')}."
        )
    _check_copies(table, others, items, found)
    return found


def _without_ids(
    table: OwnTable,
    others: pd.DataFrame,
    index: pd.Series | None,
    systems: pd.Series,
    items: pd.DataFrame,
) -> np.ndarray:
    file, keys = table.file, _keys(items)
    rows = systems.groupby(systems).cumcount().to_numpy()
    name_it = f"name its id column: {file.column_remedy('item_id')}"
    for header in filter(LIKE_AN_ID.search, table.other_headers):
        key = keys.get(normalised(header))
        is_in_order = (
            key is not None and header in others and (_positions(others[header], key) == rows).all()
        )
        if not is_in_order and file.columns.get("item_id") != UNLABELLED:
            column = f"'{header}'" if header else "a column without a header"
            table.refuse(
                f"{column} may hold the items' ids. If so, {name_it}. To match the rows by "
                f"their order: {file.ignore_remedy('item_id')}."
            )
    uneven = (counts := systems.value_counts().sort_index())[counts != len(items)]
    if (
        index is not None
        and (found := _by_index(table, index, rows, uneven.empty, items)) is not None
    ):
        file.note("Its predictions are matched to the items by its index.")
        return found
    for system, count in uneven.items():
        whose = f" of '{system}'" * ("system" in table)
        table.refuse(
            f"it has no column for item_id, and its {count:,} rows{whose} cannot be matched by "
            f"row to {len(items):,} items. Give each item a row, or {name_it}."
        )
    if index is not None or isinstance(file, OwnFile):  # a list can be matched in no other way
        file.note("It has no id column, so its predictions are matched by row to the items.")
    if "text" in table:
        ignoring = file.ignore_remedy("text")
        remedy = (
            f"Keep the items' order, or add their ids. If only the wording differs: {ignoring}."
        )
        texts = items.text.iloc[rows].set_axis(systems.index)
        differs = (table.cells.text != texts) & texts.notna()
        table.reject(differs, "text", "is not the text of the item in that row", remedy)
    return np.asarray(rows)


def _by_index(
    table: OwnTable, index: pd.Series, rows: np.ndarray, rows_fit: bool, items: pd.DataFrame
) -> np.ndarray | None:
    """Match by a frame's index, or return None where the order of the rows is meant."""
    keys = {INDEX: items.get(KEY + INDEX), "id": None if items.numbered.any() else items.item_id}
    readings = _readings(index, {name: key for name, key in keys.items() if key is not None})
    if rows_fit and any((found == rows).all() for found in readings.values()):
        return None
    numbers = pd.to_numeric(index, errors="coerce")
    if (numbers == rows).all() or (numbers == np.arange(len(rows))).all():
        # A fresh index says nothing, unless the items were put in another order.
        is_doubtful, readings = rows_fit and INDEX in readings, {}
    elif readings:
        is_shuffled = rows_fit and numbers.between(0, len(items) - 1).all()
        is_doubtful = is_shuffled or not _agree(readings.values())
    else:
        is_doubtful = rows_fit and not numbers.is_monotonic_increasing
    if is_doubtful:
        table.refuse(
            "its index and the order of its rows match it to different items. To match by index, "
            "pass both tables as .rename_axis('item_id'). To match by order, pass both as "
            ".reset_index(drop=True)."
        )
    return next(iter(readings.values()), None)


def _check_copies(
    table: OwnTable, others: pd.DataFrame, items: pd.DataFrame, found: np.ndarray
) -> None:
    """Refuse a match that gives a row another item's text or target, or many a wrong gold label."""
    remedy = "Give both tables the same ids. Only if that column means something else, delete it."
    for header, name in _copied(others, items).items():
        cells, theirs = others[header].str.casefold(), items[name].astype("str").str.casefold()
        own = theirs.iloc[found].set_axis(others.index)
        if (wrong := (cells != own) & own.notna() & cells.isin(theirs.dropna().unique())).any():
            where = table.file.locate(wrong.idxmax()).rpartition(", ")[2]
            table.refuse(f"in {where}, '{header}' is the {name} of another item. {remedy}")
    gold = items.label.iloc[found].set_axis(others.index)
    for header, labels in _golds(others, items).items():
        if (
            gold.count() >= FEWEST_COPIES
            and (share := disagreement(labels, gold)) > MOST_MISMATCHED
        ):
            table.refuse(
                f"'{header}' differs from the items' gold label in {share:.0%} of the rows, so "
                f"they seem to be matched wrongly. {remedy}"
            )


def matching_columns(others: pd.DataFrame, items: pd.DataFrame) -> list[str]:
    """List the other headers by which the rows are matched to the items, or the match checked."""
    keys, copies = _keys(items), {*_copied(others, items), *_golds(others, items)}
    return [h for h in map(str, others) if h in copies or normalised(h) in keys]


def check_offset(table: OwnTable, items: pd.DataFrame, found: np.ndarray, said: pd.Series) -> None:
    """Refuse labels that clearly belong to the items next to those that were `found` for them."""
    keys = [items.item_id, *(key for key in _keys(items).values() if not key.equals(items.item_id))]
    codes = pd.factorize(pd.concat([items.label, said]))[0]
    gold, labels = np.append(codes[: len(items)], -1), codes[len(items) :]
    for numbers in (each for each in map(_whole_numbers, keys) if each is not None):
        golds = {n: gold[numbers.get_indexer(numbers[found] + n)] for n in OFFSETS}
        right = {n: (each == labels) & (each >= 0) for n, each in golds.items()}
        best = max(OFFSETS, key=lambda n: right[n].sum())
        leads = [
            (right[best].astype(int) - right[n])[(golds[n] >= 0) & (golds[best] >= 0)]
            for n in OFFSETS
            if n != best
        ]
        if best and all(lead.sum() > CLEARLY * np.sqrt(np.abs(lead).sum()) for lead in leads):
            table.refuse(
                f"its rows seem to be off by {abs(best)}: {right[0].mean():.0%} of them are right "
                f"as they are matched, and {right[best].mean():.0%} with {_shift(best)} each id or "
                "row number. Give each row the id that its item has."
            )


def _check_range(table: OwnTable, header: str, ids: pd.Series, key: pd.Series) -> None:
    """Refuse `ids` that run past one end of `key` and would fit if they were shifted."""
    theirs, ours = _whole_numbers(ids.drop_duplicates()), _whole_numbers(key)
    if theirs is None or ours is None:
        return
    offset = max(ours.min() - theirs.min(), 0) + min(ours.max() - theirs.max(), 0)
    if offset and theirs.isin(ours).any() and (theirs + offset).isin(ours).all():
        table.refuse(
            f"'{header}' runs from {theirs.min()} to {theirs.max()}, and the items' ids from "
            f"{ours.min()} to {ours.max()}. They seem to be off by {abs(offset)}, as all fit with "
            f"{_shift(offset)} each. Give each row the id that its item has."
        )


def _whole_numbers(ids: pd.Series) -> pd.Index | None:
    are_whole = ids.str.fullmatch(r"0|[1-9]\d{0,17}|-[1-9]").all()
    return pd.Index(ids.astype("int64")) if are_whole else None


def _shift(offset: int) -> str:
    return f"{abs(offset)} {'added to' if offset > 0 else 'taken from'}"


def _copied(others: pd.DataFrame, items: pd.DataFrame) -> dict[str, str]:
    """Map each header that may copy a column of the items to that column."""
    names = {name: possible_names({name: COPIED[name]}, {}) for name in COPIED if name in items}
    return {h: name for name in names for h in map(str, others) if normalised(h) in names[name]}


def _golds(others: pd.DataFrame, items: pd.DataFrame) -> dict[str, pd.Series]:
    return Labels.of_items(items).among(others.filter(regex=GOLD_HEADER.pattern))


def _keys(items: pd.DataFrame) -> dict[str, pd.Series]:
    headers = [name.removeprefix(KEY) for name in items if name.startswith(KEY)]
    return {normalised(header): items[KEY + header].rename(header) for header in headers}


def _positions(ids: pd.Series, key: pd.Series) -> np.ndarray:
    return np.asarray(pd.Index(key).get_indexer(pd.Index(ids)))


def _readings(ids: pd.Series, keys: Mapping[str, pd.Series]) -> dict[str, np.ndarray]:
    """Match the ids by each key that has them all."""
    found = {name: _positions(ids, key) for name, key in keys.items()}
    return {name: positions for name, positions in found.items() if positions.min() >= 0}


def _agree(readings: Iterable[np.ndarray]) -> bool:
    return len({positions.tobytes() for positions in readings}) <= 1
