"""Reads people's labels from a filled sheet, a labelling tool's export, or a table of ids."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.annotation.sheets import CODE, NOT_NEEDED, UNSURE, codes_of, read_filled
from undertone.inputs.posts.links import resolved_ids
from undertone.inputs.tables.columns import Column, Layout, normalised
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.values import CONFIDENCE, read_flags, read_number_or_flag
from undertone.wording import listed

MOST_CODERS = 5
MOST_GAPS = 0.05  # of a sheet's cells above the last one that is filled in
MOST_UNKNOWN = 0.5  # of the rows, that may be of posts which the run lacks
# A header that suggests people's labels, or their verdicts on the model's.
BY_PEOPLE = r"(?i)(?<![a-z])(gold|human|manual|true|truth|label|correct(ed)?|verdict)(?![a-z])"
_IDS = "post_id data.post_id data.id data.tweet_id data.comment_id"
_TEXT = Column("post data.post", rare="text data.text")
KEYS: list[Layout] = [
    {**CODE, "text": _TEXT},
    {
        "post_id": Column(_IDS, "tweet_id comment_id", required=True, rare="id"),
        "text": Column("text data.text"),
        "probability": Column("probability data.probability"),
    },
    # A sheet whose codes were deleted.
    {"text": replace(_TEXT, required=True), "earlier": Column("earlier_post", required=True)},
]


class LabelTable(NamedTuple):
    """People's labels, matched with the posts.

    Attributes:
        table: The rows that belong to a post.
        rows: Each one's post, as its position.
        values: For every post, a column for each label that people gave: 1, 0, a rating, or NaN.
        notes: Sentences on what was left out or merged.
    """

    table: OwnTable
    rows: pd.Series
    values: pd.DataFrame
    notes: list[str]


def read_label_table(
    given: OwnFile | pd.DataFrame, posts: pd.DataFrame, flags: Sequence[str], numbers: Sequence[str]
) -> LabelTable:
    """Read people's labels, and find their posts by a sheet's codes, by ids, or by texts.

    The posts have `post_id` and `text`, and are indexed from 0. `flags` names the labels that are
    yes or no, and `numbers` those that may be ratings.

    Raises:
        InputError: A cell cannot be read, none is filled in, or the rows do not fit the posts.
    """
    names = list(dict.fromkeys([*flags, *numbers]))
    wanted = {key: column for name in names for key, column in _coder_columns(name).items()}
    table = read_filled(given, [{**keys, **wanted} for keys in KEYS])
    if not (found := [name for name in names if any(key in table for key in _coder_columns(name))]):
        table.refuse(f"it has no column for any of {', '.join(names)}. Add one.")
    notes: list[str] = []
    rows = _post_rows(table, posts, notes)
    table, rows = replace(table, cells=table.cells[rows.notna()]), rows.dropna().astype(int)
    labels = {name: _agreed(table, name, name in flags, rows, posts, notes) for name in found}
    values = pd.DataFrame(labels, posts.index).dropna(axis=1, how="all")
    if values.columns.empty:
        table.refuse("no cell is filled in. Write yes or no in some, or run without it.")
    for note in notes:
        table.file.note(note)
    return LabelTable(table, rows, values, notes)


def _coder_columns(name: str) -> Layout:
    """A label's columns: `apology`, and `apology 2` or `apology coder 2` for a second coder."""
    stem, words = normalised(name), ("", "coder", "annotator", "rater")
    numbered = (" ".join(f"{stem}{word}{n}" for word in words) for n in range(1, MOST_CODERS + 1))
    columns = {f"{name} (coder {n})": Column(names) for n, names in enumerate(numbered, 1)}
    first = f"{name} (coder 1)"
    final = Column(f"{stem}final {stem}adjudicated {stem}agreed final{stem}")
    return columns | {first: Column(stem, columns[first].usual), f"{name} (final)": final}


def _post_rows(table: OwnTable, posts: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Find each row's post, as its position among the posts, or NaN."""
    texts = _squeezed(posts.text)
    shown = _squeezed(table.cells.get("text", pd.Series("", table.cells.index)))
    if "code" in table:
        column, named, known = "code", table.cells.code, codes_of(posts)
    elif "post_id" in table:
        table.text("post_id")
        column, known = "post_id", posts.post_id
        named = resolved_ids(table.ids("post_id"), known)
    else:
        column, named, known = (
            "text",
            shown,
            texts.mask(texts.duplicated(keep=False) | (texts == "")),
        )
    positions = pd.Series(posts.index, known).loc[lambda each: ~each.index.duplicated()]
    rows = named.map(positions[positions.index.notna()]).astype(float)
    if rows.isna().mean() > MOST_UNKNOWN:
        remedy = "Give the labels with the posts that they were made for."
        what = {"code": "code", "post_id": "id", "text": "text, or that of several"}[column]
        table.reject(rows.isna(), column, f"is no post's {what}", remedy)
    if lost := int(rows.isna().sum()):
        notes.append(f"{lost:,} labelled rows match no post of this run, and are left out.")
    own = rows.map(texts)
    table.reject(
        rows.notna() & (shown != own) & (shown != "") & shown.isin(set(texts)),
        "text",
        f"is another post's text, and does not match its '{table.headers[column]}'",
        "One column was probably sorted without the others. If the labels belong to the "
        + (
            "texts beside them, delete the column of codes, and if to the codes, that of texts."
            if column == "code"
            else "ids beside them, delete the column of texts. Otherwise restore the order."
        ),
    )
    return rows


def _check_gaps(table: OwnTable, column: str, cells: pd.DataFrame, notes: list[str]) -> None:
    """Refuse a sheet that has many empty cells among its filled ones, as they may stand for no."""
    is_answer = ~cells.isin(["", NOT_NEEDED]).all(axis=1)
    gaps = (cells == "").all(axis=1) & is_answer[::-1].cummax()[::-1]
    if gaps.sum() > MOST_GAPS * (gaps.sum() + is_answer.sum()):
        remedy = (
            "An empty cell may mean no, and leaving it out would then bias the estimate. Write no "
            "where that is meant, and ? where people could not tell. Delete rows that nobody read."
        )
        table.reject(gaps, column, "is empty, though later ones are filled in", remedy)
    if gaps.any():
        header = table.headers[column]
        notes.append(f"Empty cells among the labels in '{header}' are left out: {gaps.sum():,}.")


def _agreed(
    table: OwnTable,
    name: str,
    is_flag: bool,
    rows: pd.Series,
    posts: pd.DataFrame,
    notes: list[str],
) -> pd.Series:
    """Give each post its final label, or else that which most coders gave, in any row or column."""
    columns = [key for key in _coder_columns(name) if key in table]
    cells = table.cells[columns].apply(lambda column: column.str.casefold())
    if "post_id" not in table:
        _check_gaps(table, columns[0], cells, notes)
    is_skipped = cells.isin([NOT_NEEDED, UNSURE])
    plain = replace(table, cells=table.cells.assign(**table.cells[columns].mask(is_skipped, "")))
    read = read_flags if is_flag else read_number_or_flag
    given = {key: read(plain, key).astype(float).set_axis(rows).dropna() for key in columns}
    settled = given.get(f"{name} (final)", pd.Series()).index
    labels = pd.concat(
        each if key.endswith("(final)") else each[~each.index.isin(settled)]
        for key, each in given.items()
    )
    others = [
        f"'{header}'"
        for header in table.other_headers
        if (normalised(header).startswith(normalised(name)) or re.search(BY_PEOPLE, header))
        and not header.endswith((CONFIDENCE, "_status"))
    ]
    if others:
        notes.append(
            f"Any labels in {listed(others)} are not used. Call a second coder's column '{name} 2'."
        )
    if unsure := int((cells == UNSURE).all(axis=1).sum()):
        notes.append(f"People could not tell {name} for {unsure:,} posts, which are left out.")
    by_post = labels.groupby(level=0)
    means, shared = by_post.mean(), by_post.size() > 1
    if shared.any():
        notes.append(
            f"Several coders labelled {name} in {shared.sum():,} posts, and differ on "
            f"{(by_post.nunique() > 1).sum():,}. The majority counts, and a tie is drawn by lot."
        )
    if not labels.isin([0, 1]).all():
        return means
    # Leaving ties out would leave the hard posts out. The lot goes by the id, and not by the row.
    lots = [zlib.crc32(post.encode()) % 2 for post in posts.post_id[means.index]]
    return means.round().mask(means == 0.5, np.array(lots, float))


def _squeezed(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"\s+", " ", regex=True).str.strip()
