"""Reads the items: their texts, targets and gold labels, and what identifies or groups them."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from undertone.annotation.sici.index import MEASURES
from undertone.errors import InputError
from undertone.inputs.items.labels import (
    GOLD_HEADER,
    NONE,
    UNRELATED,
    disagreement,
    label_columns,
    may_have_lost_none,
    read_labels,
    spellings,
)
from undertone.inputs.tables.authors import PLAIN_AUTHORS, is_nobody
from undertone.inputs.tables.cells import NESTED
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.given import LIKE_AN_ID, Given, note_use, other_cells
from undertone.inputs.tables.numbers import looks_numeric, read_numbers
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.papers.stance.names import OWN_CORPUS

MAX_ROWS = 200_000
ID = Column("item_id", "id tweet_id post_id")
ITEM_COLUMNS = {
    "item_id": ID,
    "text": TEXT,
    "target": Column(
        "target topic",
        otherwise="Or state one target for all items, with --target, or `target` in Python.",
    ),
    "label": Column("label stance gold gold_label"),
}
GROUP_COLUMNS = {
    "author": Column(
        "",
        rare=f"author_id author.id user_id user.id speaker_id author user {PLAIN_AUTHORS}",
    ),
    "thread": Column(
        "",
        rare="thread_id conversation_id discussion_id debate_id link_id submission_id root_id "
        "thread conversation discussion",
    ),
}
KEY = "key:"  # starts the name of a column that may be the ids. Its header follows
INDEX = "(index)"
NO_TARGET = "(not given)"


def items_of(given: Given, target: str | None = None, needed: Collection[str] = ()) -> pd.DataFrame:
    """Read a table of items.

    Args:
        given: The table.
        target: The target of the items, if the table has no column for it.
        needed: Which of `target` and `label` it must have.

    Returns:
        Every row in order. They have the columns of `ITEMS`, where `unrelated` is none, and

        - `usable`: whether its text and target can be used;
        - `gold`: the label, where `unrelated` is one of its own if the table also has none;
        - `spelling`: the label as it was written;
        - `author` and `thread`, which may be null, and `sici` and its dimensions if it has them;
        - `lost_none`: whether the missing labels may be none, as pandas reads the word None so;
        - `numbered`: whether the ids are only the rows' numbers;
        - a column that starts with `KEY` for each of the user's that may hold ids.
    """
    layout = {**ITEM_COLUMNS, **GROUP_COLUMNS, "sici": Column("sici")}
    for name in set(needed) - ({"target"} if target else set()):
        layout[name] = replace(layout[name], required=True)
    whole = given.read(layout)
    table = whole.without_broken_texts("text", "target")
    others = other_cells(given, whole, list(filter(_may_matter, whole.other_headers)))
    ids = whole.key("item_id") if "item_id" in whole else _numbers(whole)
    items = pd.DataFrame(
        {
            "text": table.text("text"),
            "target": targets_of(table, target),
            **_labels(table, others),
            **{name: _groups(table, name) for name in GROUP_COLUMNS},
            **_scores(table, others),
        },
        whole.cells.index,
    ).assign(
        item_id=ids,
        usable=whole.cells.index.isin(table.cells.index),
        numbered="item_id" not in whole,
        corpus=OWN_CORPUS,
        synthetic=False,
    )
    items["lost_none"] = may_have_lost_none(given, table.headers.get("label"), items.label)
    if "label" in needed:
        table.note_rows(
            items.label.isna()[table.cells.index], "Items dropped, as they have no label"
        )
    keys = {str(h): cells for h, cells in others.items() if LIKE_AN_ID.search(str(h))}
    if "item_id" in whole:
        keys[whole.headers["item_id"]] = ids
    if given.index is not None:
        keys[INDEX] = given.index
    items = items.assign(**{KEY + name: key for name, key in keys.items() if key.is_unique})
    used = [str(h) for h in others if KEY + str(h) in items or (h in MEASURES and h in items)]
    note_use(whole, used, "as ids that other tables may use, or as ratings")
    post_ids = items.sort_values("item_id").groupby("text").item_id.transform("first")
    return items.assign(post_id=post_ids).reset_index(drop=True)


def as_items(corpus_items: pd.DataFrame) -> pd.DataFrame:
    """Return `corpus_items`, which are rows of `ITEMS`, with the further columns of `items_of`."""
    labels = corpus_items.label
    return corpus_items.assign(
        gold=labels, spelling=labels, usable=True, numbered=False, lost_none=False
    )


def _may_matter(header: str) -> bool:
    return bool(LIKE_AN_ID.search(header) or GOLD_HEADER.search(header) or header in MEASURES)


def _numbers(table: OwnTable) -> pd.Series:
    return pd.Series(range(1, len(table.cells) + 1), table.cells.index).astype("str")


def targets_of(table: OwnTable, target: str | None) -> pd.Series:
    """Return each item's target in `table`, which is `target` if it has no column for them."""
    if target is not None and not (isinstance(target, str) and target.strip()):
        raise InputError(f"`target` must be a text, such as 'school uniforms', and is {target!r}.")
    if "target" not in table:
        return pd.Series((target or NO_TARGET).strip(), table.cells.index, dtype="str")
    targets, header = table.text("target", may_be_empty=True), table.headers["target"]
    labels = label_columns(targets.to_frame()).get("target")
    if labels is not None and labels.notna().all() and labels.nunique() > 1:
        table.refuse(
            f"the column '{header}' holds labels, and a target is what a stance is about. Rename "
            "the column, to `label` if it has the gold ones."
        )
    if target:
        table.file.note(f"The targets are those in '{header}', so the stated one is not used.")
    return targets


def _labels(table: OwnTable, others: pd.DataFrame) -> dict[str, pd.Series]:
    gold = read_labels(table, "label")
    labels = gold.replace(UNRELATED, NONE)
    if "label" in table and "label" not in table.file.columns:
        for header, rival in label_columns(others.loc[gold.index]).items():
            if GOLD_HEADER.search(header) and disagreement(labels, rival) > 0:
                table.refuse(
                    f"the columns '{table.headers['label']}' and '{header}' differ, and could each "
                    "be the gold label. Delete the one that is not."
                )
    if is_apart := {NONE, UNRELATED} <= set(gold.unique()):
        table.file.note(
            f"'{UNRELATED}' is a gold label of its own in an audit. If it is the same as none, map "
            "it to that. Undertone's own predictors have three labels, and count it as none."
        )
    written = spellings(table.cells.get("label"), table)
    return {"label": labels, "gold": gold if is_apart else labels, "spelling": written}


def _groups(table: OwnTable, column: str) -> pd.Series:
    """Read the authors or threads. A cell that names none is no fault."""
    cells = table.cells.get(column, pd.Series("", table.cells.index, dtype="str"))
    cells = cells.str.lower()
    unknown = is_nobody(cells) | cells.isin(["", NESTED.lower()])
    if column in table:
        table.note_rows(unknown, f"Items without a known {column}, which count as independent")
    return cells.mask(unknown)


def _scores(table: OwnTable, others: pd.DataFrame) -> dict[str, pd.Series]:
    """Read SICI, and its dimensions. A column such as `context` is one only if it holds numbers."""
    if "sici" not in table:
        return {}
    sici = read_numbers(table, "sici", below_1000=True)
    is_code = (sici <= -1) | (sici >= 9)
    if is_code.any() and sici.dropna().between(0, 1).mean() > 0.5:
        remedy = table.file.empty_remedy(table.cells.sici[is_code])
        table.reject(is_code, "sici", "is far outside 0 to 1, as a code for no score is", remedy)
    scores = {"sici": sici}
    for name, cells in others.filter(MEASURES).items():
        if looks_numeric(cells[cells != ""]).all():
            scores[str(name)] = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(
                float
            )
    return scores
