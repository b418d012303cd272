"""Reads people's labels: a filled sheet, a labelling tool's export, or a table of ids."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd

from undertone.annotation.definitions import CONFIDENCE
from undertone.own.columns import Column, Layout, normalised
from undertone.own.files import read_own
from undertone.own.frames import read_frame
from undertone.own.numbers import read_numbers
from undertone.own.sources import OwnFile
from undertone.own.table import OwnTable
from undertone.threads.moves.label_sample import check_copies, check_drawn, check_gaps
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.reading import HumanLabels, read_flags, read_number_or_flag
from undertone.threads.moves.sheet import NOT_NEEDED, SHEET_POSTS, UNSURE, chances, codes_of
from undertone.threads.own_trees import resolved_ids
from undertone.wording import listed

MAX_LABELS, MOST_CODERS = 100_000, 5
MOST_UNKNOWN = 0.5  # of the rows, that may be of posts which the run lacks
_IDS = "post_id data.post_id data.id data.tweet_id data.comment_id"
_TEXT = Column("post data.post", rare="text data.text")
KEYS: list[Layout] = [
    {"code": Column("code data.code", required=True), "text": _TEXT},
    {
        "post_id": Column(_IDS, "tweet_id comment_id", required=True, rare="id"),
        "text": Column("text data.text"),
        "probability": Column("probability data.probability"),
    },
    # A sheet whose codes were deleted.
    {"text": replace(_TEXT, required=True), "earlier": Column("earlier_post", required=True)},
]


def read_human_labels(
    given: OwnFile | pd.DataFrame,
    measured: Measurements,
    sheet_posts: int = SHEET_POSTS,
    key: pd.DataFrame | None = None,
) -> HumanLabels:
    """Read people's labels for some posts, and check that they can correct an estimate.

    Args:
        given: The table. Without the sheet's columns it is a simple random sample, unless it has a
            column `probability`.
        measured: The posts, with the model's labels.
        sheet_posts: The size that a sheet was drawn with.
        key: The rows of `SHEET_KEY`, if the run has drawn a sheet.

    Returns:
        Their labels. A label that nobody gave has no column.

    Raises:
        InputError: A cell cannot be read, the rows do not fit the posts, or the labels are not
            people's, or not on a random sample.
    """
    names = list(
        dict.fromkeys([*measured.moves, *[measured.outcome] * (not measured.is_from_trees)])
    )
    wanted = {key: column for name in names for key, column in _coder_columns(name).items()}
    layouts = [{**keys, **wanted} for keys in KEYS]
    if isinstance(given, OwnFile):
        table = read_own(given, layouts, MAX_LABELS)
    else:
        table = read_frame(given, "human_labels", layouts, MAX_LABELS)
    if not (names := [name for name in names if f"{name} (coder 1)" in table]):
        all_names = ", ".join(dict.fromkeys([*measured.moves, measured.outcome]))
        table.refuse(f"it has no column for any of {all_names}. Add one.")
    notes: list[str] = []
    rows = _post_rows(table, measured, notes)
    table = replace(table, cells=table.cells[rows.notna()])
    rows, is_sheet = rows.dropna().astype(int), "post_id" not in table
    values = pd.DataFrame(
        {name: _agreed(table, name, rows, measured, notes, is_sheet) for name in names},
        measured.posts.index,
    ).dropna(axis=1, how="all")
    if values.columns.empty:
        table.refuse("no cell is filled in. Write yes or no in some, or run without it.")
    values = check_copies(table, values, measured)
    probability = None
    if is_sheet:
        probability = _sheet_chances(table, rows, measured, sheet_posts, key)
    elif "probability" in table:
        probability = _stated_chances(table).groupby(rows).first().reindex(values.index)
    check_drawn(table, values, probability, measured)
    for note in notes:
        table.file.note(note)
    return HumanLabels(values, probability, notes)


def _coder_columns(name: str) -> Layout:
    """A label's columns: `apology`, and `apology 2` or `apology coder 2` for a second coder."""
    stem, words = normalised(name), ("", "coder", "annotator", "rater")
    numbered = (" ".join(f"{stem}{word}{n}" for word in words) for n in range(1, MOST_CODERS + 1))
    columns = {f"{name} (coder {n})": Column(names) for n, names in enumerate(numbered, 1)}
    first = f"{name} (coder 1)"
    return columns | {first: Column(stem, columns[first].usual)}


def _post_rows(table: OwnTable, measured: Measurements, notes: list[str]) -> pd.Series:
    """Find each row's post, as its position among the posts, or NaN."""
    posts, texts = measured.posts, _squeezed(measured.posts.text)
    shown = _squeezed(table.cells.get("text", pd.Series("", table.cells.index)))
    if "code" in table:
        column, named, known = "code", table.text("code").str.casefold(), codes_of(posts)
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


def _agreed(
    table: OwnTable,
    name: str,
    rows: pd.Series,
    measured: Measurements,
    notes: list[str],
    is_sheet: bool,
) -> pd.Series:
    """Give each post the label that most of its coders gave, in any row or column."""
    columns = [key for key in _coder_columns(name) if key in table]
    cells = table.cells[columns].apply(lambda column: column.str.casefold())
    if is_sheet:
        check_gaps(table, columns[0], cells, notes)
    is_skipped = cells.isin([NOT_NEEDED, UNSURE])
    plain = replace(table, cells=table.cells.assign(**table.cells[columns].mask(is_skipped, "")))
    read = read_flags if name in measured.moves else read_number_or_flag
    labels = pd.concat([read(plain, key).astype(float).set_axis(rows) for key in columns]).dropna()
    others = [
        f"'{header}'"
        for header in table.other_headers
        if normalised(header).startswith(normalised(name))
        and not header.endswith((CONFIDENCE, "_status"))
    ]
    if others:
        notes.append(
            f"The labels in {listed(others)} are not used. Call a second coder's column '{name} 2'."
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
    lots = [zlib.crc32(post.encode()) % 2 for post in measured.posts.post_id[means.index]]
    return means.round().mask(means == 0.5, np.array(lots, float))


def _sheet_chances(
    table: OwnTable, rows: pd.Series, measured: Measurements, size: int, key: pd.DataFrame | None
) -> pd.Series:
    """A post's chance follows from its stratum, so a sheet outlives a change of the seed."""
    chance, ids = chances(measured, size), measured.posts.post_id
    if key is not None and ids[rows].isin(key.post_id).all():
        return chance.where(ids.isin(key.post_id[key.probability.notna()]))
    if measured.reach > 1 and not set(measured.moves) & set(measured.confidence):
        table.refuse(
            "it is another run's sheet, and does not show which posts its replies were drawn for. "
            "Give it to the command, with that run's posts, labeller and seed."
        )
    return chance


def _stated_chances(table: OwnTable) -> pd.Series:
    chance = read_numbers(table, "probability", below_1000=True)
    remedy = (
        "It is read as the post's chance of being drawn, so give one above 0, up to 1. If it is "
        f"something else, leave it out: {table.file.ignore_remedy('probability')}."
    )
    table.reject(~chance.between(0, 1, "right"), "probability", "is no probability", remedy)
    return chance


def _squeezed(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"\s+", " ", regex=True).str.strip()
