"""Reads the items: their texts, targets and gold labels, and what identifies or groups them."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.labels import (
    GOLD_HEADER,
    STANCE,
    Labels,
    disagreement,
    may_have_lost_none,
    spellings,
)
from undertone.inputs.items.other_columns import other_columns
from undertone.inputs.items.stance import MEASURES, NONE, UNRELATED
from undertone.inputs.tables.authors import PLAIN_AUTHORS, is_nobody
from undertone.inputs.tables.cells import NESTED
from undertone.inputs.tables.columns import Column, Layout
from undertone.inputs.tables.given import (
    LIKE_AN_ID,
    Given,
    GivenFile,
    GivenFrame,
    note_use,
    other_cells,
)
from undertone.inputs.tables.numbers import looks_numeric, read_numbers
from undertone.inputs.tables.sources import COMPRESSED_SUFFIXES, TABLE_SUFFIXES, OwnFile
from undertone.inputs.tables.table import DELETED, TEXT, OwnTable
from undertone.schema import FLAG, Nullable, Table
from undertone.schema import TEXT as STRING

UserTable: TypeAlias = pd.DataFrame | str | PathLike[str] | OwnFile
MAX_ROWS = 200_000
OWN_CORPUS = "own"
ITEMS = Table(
    "Every test item of SemEval-2016 task A and VAST, or of the user's table. Items with one text "
    "share a post_id.",
    key=("item_id",),
    columns={
        **dict.fromkeys(["item_id", "corpus", "post_id", "target", "text"], STRING),
        "label": Nullable(STRING),
        "synthetic": FLAG,
    },
)
ID = Column("item_id", "id tweet_id post_id", rare="message_id msg_id")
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
# What an audit reads besides. Of a pair of texts, the first is the item's text.
FOR_AN_AUDIT = {
    "text": replace(TEXT, rare=f"{TEXT.rare} premise sentence1 text1 text_a question1 review"),
    "text_pair": Column("text_pair", "hypothesis sentence2 text2 text_b question2"),
    "label": replace(ITEM_COLUMNS["label"], rare="true_label y_true labels class y sentiment"),
}
MOST_OTHERS = 100  # columns that an audit reads
KEY = "key:"  # starts the name of a column that may be the ids. Its header follows
INDEX = "(index)"
NO_TARGET = "(not given)"
USES = "to identify or describe the items"
log = logging.getLogger(__name__)


@contextmanager
def opened(
    table: UserTable | GivenFrame, argument: str, key: str, max_rows: int = MAX_ROWS
) -> Iterator[Given]:
    """Open a data frame, a path, or a file of the settings, so that all are read alike.

    Messages call a frame by its `argument`, and a file by its `key` under `own`. What is noted of a
    frame or a path is logged as warnings. A file of the settings keeps its notes for the report.
    """
    if isinstance(table, OwnFile | GivenFrame):
        yield GivenFile(table, max_rows) if isinstance(table, OwnFile) else table
    elif isinstance(table, str | PathLike):
        path, suffixes = Path(table).expanduser(), (*TABLE_SUFFIXES, *COMPRESSED_SUFFIXES)
        if path.suffix.casefold() not in suffixes or not path.is_file():
            raise InputError(
                f"`{argument}` must be a pandas DataFrame, or a file that ends in "
                f"{', '.join(TABLE_SUFFIXES)}. There is no such file {str(table)[:200]!r}."
            )
        yield GivenFile(file := OwnFile(key, path, {}, {}), max_rows)
        for note in file.notes:
            log.warning("%s", note)
    else:
        yield GivenFrame.of(table, argument, max_rows)


def read_items(table: UserTable, target: str | None = None) -> pd.DataFrame:
    """Read the items whose text and target can be used, with no trace of the other rows."""
    items = read_every_item(table, target)
    return items.loc[items.usable, ~items.columns.str.startswith(KEY)].reset_index(drop=True)


def read_every_item(
    table: UserTable, target: str | None = None, needed: Collection[str] = ("target",)
) -> pd.DataFrame:
    """Read a table of items, with its unusable rows too, as predictions without ids count those.

    Args:
        table: The items.
        target: The target of all items, if the table has no column for it.
        needed: Which of `target` and `label` it must have.

    Returns:
        Every row in order. They have the columns of `ITEMS`, where `unrelated` is none, and

        - `usable`: whether its text and target can be used;
        - `gold`: the label, where `unrelated` is one of its own if the table also has none;
        - `spelling`: the label as it was written;
        - `is_stance`: whether the labels are those of stance;
        - `author` and `thread`, which may be null, and `sici` and its dimensions if it has them;
        - `lost_none`: whether the missing labels may be none, as pandas reads the word None so;
        - `numbered`: whether the ids are only the rows' numbers;
        - a column that starts with `KEY` for each of the user's that may hold ids.
    """
    with opened(table, "items", "stance") as given:
        read = read_item_table(given, target, needed)
        note_use(read.table, read.used, USES)
        return read.items


def read_texts(table: UserTable, target: str | None) -> pd.DataFrame:
    """Read only each row's text and target, which may be empty, and a file's ids."""
    about = replace(ITEM_COLUMNS["target"], required=not target)
    with opened(table, "items", "stance") as given:
        is_file = isinstance(given, GivenFile)
        found = given.read({"text": TEXT, "target": about} | ({"item_id": ID} if is_file else {}))
        rows = pd.DataFrame(
            {"text": found.text("text", may_be_empty=True), "target": _targets(found, target)}
        )
        if not (rows != "").all(axis="columns").any():
            found.refuse("no row has both a text and a target. Fill them in.")
        if is_file:
            rows.insert(0, "item_id", _ids(found))
        return rows.reset_index(drop=True)


class ItemTable(NamedTuple):
    """The `items` of a `table`, with the cells of the `others` and which of them are `used`."""

    items: pd.DataFrame
    table: OwnTable
    others: pd.DataFrame
    used: list[str]


def read_item_table(
    given: Given,
    target: str | None,
    needed: Collection[str],
    audited: Layout | None = None,
    labels: Labels | None = STANCE,
) -> ItemTable:
    """Read the items as `read_every_item` does.

    For an audit, `audited` has any further columns to find. The items then also have any
    `text_pair`, and their `other_columns`. Without `labels`, they may have any.
    """
    layout = {**ITEM_COLUMNS, **GROUP_COLUMNS, "sici": Column("sici")}
    layout |= {} if audited is None else {**FOR_AN_AUDIT, **audited}
    for name in set(needed) - ({"target"} if target else set()):
        layout[name] = replace(layout[name], required=True)
    whole = given.read(layout)
    table = whole.without_broken_texts("text", "target", may_be_empty=["text_pair"])
    headers = list(filter(_may_matter, whole.other_headers))
    rest = [h for h in whole.other_headers if h not in headers and audited is not None]
    others = other_cells(given, whole, [*headers, *rest[:MOST_OTHERS]])
    ids, labels = _ids(whole), labels or Labels.used_in(table, "label")
    columns = {
        "text": table.text("text"),
        "target": _targets(table, target, labels),
        **_labels(table, others, labels),
        **{name: _groups(table, name) for name in GROUP_COLUMNS},
        **(scores := _scores(table, others)),
    }
    used = [name for name in scores if name in others]
    if "text_pair" in table:
        columns["text_pair"] = table.text("text_pair", may_be_empty=True)
    if audited is not None:
        unread = others.loc[table.cells.index].drop(columns=used)
        further, headers = other_columns(table, unread, labels, columns["label"])
        columns, used = columns | further, used + headers
    items = pd.DataFrame(columns, whole.cells.index).assign(
        item_id=ids,
        usable=whole.cells.index.isin(table.cells.index),
        numbered="item_id" not in whole,
        is_stance=labels.is_stance,
        corpus=OWN_CORPUS,
        synthetic=False,
    )
    items["lost_none"] = may_have_lost_none(given, table.headers.get("label"), items.label)
    keys = {str(h): cells for h, cells in others.items() if LIKE_AN_ID.search(str(h))}
    if "item_id" in whole:
        keys[whole.headers["item_id"]] = ids
    if given.index is not None:
        keys[INDEX] = given.index
    items = items.assign(**{KEY + name: key for name, key in keys.items() if key.is_unique})
    _note_rows(whole, items, needed)
    post_ids = items.sort_values("item_id").groupby("text").item_id.transform("first")
    used = [str(h) for h in others if KEY + str(h) in items or h in used]
    return ItemTable(items.assign(post_id=post_ids).reset_index(drop=True), whole, others, used)


def _note_rows(table: OwnTable, items: pd.DataFrame, needed: Collection[str]) -> None:
    if "item_id" not in table and isinstance(table.file, OwnFile):
        table.file.note("It has no id column, so its items are numbered from 1.")
    usable, unlabelled = items[items.usable], "Items without a gold label, which get only a SICI"
    if "label" in needed:
        unlabelled = "Items dropped, as they have no label"
    table.note_rows(usable.label.isna(), unlabelled)
    table.note_rows(usable.text.isin(DELETED), "Items that are kept though their post was deleted")


def _may_matter(header: str) -> bool:
    return bool(LIKE_AN_ID.search(header) or GOLD_HEADER.search(header) or header in MEASURES)


def _ids(table: OwnTable) -> pd.Series:
    if "item_id" in table:
        return table.key("item_id")
    return pd.Series(range(1, len(table.cells) + 1), table.cells.index).astype("str")


def _targets(table: OwnTable, target: str | None, known: Labels = STANCE) -> pd.Series:
    """Read each item's target, which is the stated one if the table has no column for them."""
    if target is not None and not (isinstance(target, str) and target.strip()):
        raise InputError(f"`target` must be a text, such as 'school uniforms', and is {target!r}.")
    if "target" not in table:
        return pd.Series((target or NO_TARGET).strip(), table.cells.index, dtype="str")
    targets, header = table.text("target", may_be_empty=True), table.headers["target"]
    labels = known.among(targets.to_frame()).get("target")
    if labels is not None and labels.notna().all() and labels.nunique() > 1:
        table.refuse(
            f"the column '{header}' holds labels, and a target is what a stance is about. Rename "
            "the column, to `label` if it has the gold ones."
        )
    if target:
        table.file.note(f"The targets are those in '{header}', so the stated one is not used.")
    return targets


def _labels(table: OwnTable, others: pd.DataFrame, known: Labels) -> dict[str, pd.Series]:
    gold = known.read(table, "label")
    labels = known.merged(gold)
    if "label" in table and "label" not in table.file.columns:
        for header, rival in known.among(
            others.filter(regex=GOLD_HEADER.pattern).loc[gold.index]
        ).items():
            if disagreement(labels, rival) > 0:
                table.refuse(
                    f"the columns '{table.headers['label']}' and '{header}' differ, and could each "
                    "be the gold label. Delete the one that is not, or call it `prediction`."
                )
    if is_apart := known.is_stance and {NONE, UNRELATED} <= set(gold.unique()):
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
