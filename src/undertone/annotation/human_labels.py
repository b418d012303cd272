"""Reads people's labels from a filled sheet, a labelling tool's export, or a table of ids."""

import re
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.annotation.sheets import CODE, NOT_NEEDED, UNSURE, codes_of, read_filled
from undertone.inputs.posts.links import among, resolved_ids
from undertone.inputs.tables.columns import Column, Layout, normalised
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.values import CONFIDENCE, LABELLER, STATUS
from undertone.stats.sampling import chances
from undertone.wording import listed

MOST_CODERS = 10
MOST_GAPS = 0.05  # of a sheet's cells above the last one that is filled in
MOST_UNKNOWN = 0.5  # of the rows, that may be of units which the run lacks
FEWEST_OF_A_PART = 20
UNLIKELY = 1e-4  # the chance of a run of equal answers, below which it is no accident
# A header that suggests people's labels, or their verdicts on the model's.
BY_PEOPLE = r"(?i)(?<![a-z])(gold|human|manual|true|truth|label|correct(ed)?|verdict)(?![a-z])"
_IDS = "post_id data.post_id data.id data.tweet_id data.comment_id"
_TEXT = Column("post data.post", rare="text data.text")
DRAW_WEIGHT = {"draw_weight": Column("draw_weight data.draw_weight")}
CODER = {"coder": Column("coder annotator rater", "coder_id annotator_id rater_id worker_id")}
DOUBTFUL, FEWEST_DOUBTFUL = (0.35, 0.65), 20  # a model's confidence, and units that have one such
FEWEST_COPIED = 20
STANDS_FOR = (0.25, 2)  # times the units, that a sample's chances may imply
Reader = Callable[[OwnTable, str], pd.Series]  # reads a column of one kind of label as numbers


class Unit(NamedTuple):
    """What is labelled: its `noun`, the `key` of its ids, and the `layouts` that name one."""

    noun: str
    key: str
    layouts: Sequence[Layout]


POSTS = Unit(
    "post",
    "post_id",
    [
        {**CODE, "text": _TEXT, **DRAW_WEIGHT},
        {
            "post_id": Column(
                _IDS, "tweet_id comment_id msg_id message_id", required=True, rare="id"
            ),
            "text": Column("text data.text"),
            "probability": Column("probability data.probability"),
        },
        # A sheet whose codes were deleted.
        {
            "text": replace(_TEXT, required=True),
            "earlier": Column("earlier_post", required=True),
            **DRAW_WEIGHT,
        },
    ],
)


class LabelTable(NamedTuple):
    """People's labels, matched with the units.

    Attributes:
        table: The rows that belong to a unit.
        rows: Each one's unit, as its position.
        values: By their positions, the units that have any label, with a column for each.
        by_coder: For each label, the same with a column for each coder.
        answered: The positions of the units that people have filled in, if only with a ?.
        notes: Sentences on what was left out or merged.
    """

    table: OwnTable
    rows: pd.Series
    values: pd.DataFrame
    by_coder: Mapping[str, pd.DataFrame]
    answered: np.ndarray
    notes: list[str]


def read_label_table(
    given: OwnFile | pd.DataFrame,
    units: pd.DataFrame,
    readers: Mapping[str, Reader],
    averaged: Collection[str] = (),
    unit: Unit = POSTS,
) -> LabelTable:
    """Read people's labels, and find their units by a sheet's codes, by ids, or by texts.

    The `units` have their ids and `text`, and are indexed from 0. Each label has its reader. Where
    coders differ, the majority counts, or the mean of a label that is `averaged` and no yes or no.

    Raises:
        InputError: A cell cannot be read, none is filled in, or the rows do not fit the units.
    """
    wanted = {key: column for name in readers for key, column in _coder_columns(name).items()}
    table = read_filled(given, [{**keys, **wanted} for keys in unit.layouts])
    if not (found := [n for n in readers if any(key in table for key in _coder_columns(n))]):
        table.refuse(f"it has no column for any of {', '.join(readers)}. Add one.")
    notes: list[str] = []
    rows = _unit_rows(table, units, unit, notes)
    table, rows = replace(table, cells=table.cells[rows.notna()]), rows.dropna().astype(int)
    labels, by_coder = {}, {}
    for name in found:
        votes = _votes(table, name, readers[name], rows, unit, notes)
        labels[name] = _agreed(votes, name, name in averaged, units[unit.key], unit, notes)
        votes = votes[~votes.is_final].drop_duplicates(["row", "coder"], keep="last")
        by_coder[name] = votes.pivot(index="row", columns="coder", values="label")
    if (values := pd.DataFrame(labels).dropna(axis=1, how="all")).columns.empty:
        table.refuse("no cell is filled in. Write people's labels in some, or run without it.")
    for note in notes:
        table.file.note(note)
    answered = rows[(table.cells.filter(wanted) != "").any(axis=1)].unique()
    return LabelTable(table, rows, values, by_coder, answered, notes)


def stated_weights(table: OwnTable) -> pd.Series:
    """Read a sheet's `draw_weight`, which a row may lack if it was not drawn for its own sake."""
    weights = read_numbers(table, "draw_weight", below_1000=True)
    table.reject(weights <= 0, "draw_weight", "is not above 0", "Restore it from the empty sheet.")
    return weights


def drawn_chances(read: LabelTable, positions: np.ndarray, units: int) -> np.ndarray:
    """Give the labelled units at some `positions` their chances of being drawn, among all `units`.

    They follow from a sheet's `draw_weight`, or stand in a column `probability`. Otherwise they
    are equal.
    """
    table = read.table
    if "draw_weight" in table:
        stated = stated_weights(table).groupby(read.rows).transform("max")
        remedy = (
            "Restore it from the empty sheet, or delete a row that was not drawn with the rest."
        )
        table.reject(stated.isna() & read.rows.isin(positions), "draw_weight", "is empty", remedy)
        return chances(stated.groupby(read.rows).first()[positions].to_numpy(), units)
    if "probability" not in table:
        return np.full(len(positions), len(positions) / units)
    stated = read_numbers(table, "probability", below_1000=True)
    remedy = (
        f"The column '{table.headers['probability']}' is read as each row's chance of being drawn, "
        "above 0 and up to 1. If it is not that, leave it out: "
        f"{table.file.ignore_remedy('probability')}."
    )
    table.reject(~stated.between(0, 1, "right"), "probability", "is no probability", remedy)
    stated = stated.groupby(read.rows).first()
    if not STANDS_FOR[0] * units <= (implied := (1 / stated).sum()) <= STANDS_FOR[1] * units:
        table.refuse(f"its rows stand for {implied:,.0f}, and there are {units:,}. {remedy}")
    return np.asarray(stated[positions])


def refuse_copied(table: OwnTable, name: str, confidence: pd.Series) -> None:
    """Refuse labels that all equal a model's, if they seem to be its own."""
    doubtful = int(confidence.between(*DOUBTFUL).sum())
    came_along = name + CONFIDENCE in table.other_headers and len(confidence) >= FEWEST_COPIED
    if came_along or doubtful >= FEWEST_DOUBTFUL:
        agreed = f" If they really agreed on all, delete the column '{name}{CONFIDENCE}'."
        table.refuse(
            f"all {len(confidence):,} labels of {name} are the same as the model's, so they seem "
            f"to be its own, and check nothing. Give people's labels, or delete the column "
            f"'{name}'.{agreed * (doubtful < FEWEST_DOUBTFUL)}"
        )


def _coder_columns(name: str) -> Layout:
    """A label's columns: `apology`, and `apology 2` or `apology coder 2` for a second coder."""
    stem, words = normalised(name), ("", "coder", "annotator", "rater")
    numbered = (" ".join(f"{stem}{word}{n}" for word in words) for n in range(1, MOST_CODERS + 1))
    columns = {f"{name} (coder {n})": Column(names) for n, names in enumerate(numbered, 1)}
    first = f"{name} (coder 1)"
    final = Column(f"{stem}final {stem}adjudicated {stem}agreed final{stem}")
    return columns | {first: Column(stem, columns[first].usual), f"{name} (final)": final}


def _unit_rows(table: OwnTable, units: pd.DataFrame, unit: Unit, notes: list[str]) -> pd.Series:
    """Find each row's unit, as its position among the units, or NaN."""
    shown, noun = _squeezed(table.cells.get("text", pd.Series("", table.cells.index))), unit.noun
    if "code" in table:
        column, named, known = "code", table.cells.code, codes_of(units)
    elif (column := unit.key) in table:
        table.text(column)
        named, known = table.ids(column), units[column]
        if not among(named, known[among(known, named)]).all():  # in this order, it is quick
            named = resolved_ids(named, known)
    else:
        column, named, texts = "text", shown, _squeezed(units.text)
        known = texts.mask(texts.duplicated(keep=False) | (texts == ""))
    known = known[among(known, named.dropna())].drop_duplicates()
    rows = named.map(pd.Series(known.index, known)).astype(float)
    # A sheet also serves a part of the units that it was drawn from.
    is_for_a_part = (
        column == unit.key and "draw_weight" in table and rows.count() >= FEWEST_OF_A_PART
    )
    if rows.isna().mean() > MOST_UNKNOWN and not is_for_a_part:
        remedy = f"Give the labels with the {noun}s that they were made for."
        what = {"code": "code", "text": "text, or that of several"}.get(column, "id")
        table.reject(rows.isna(), column, f"is no {noun}'s {what}", remedy)
    if lost := int(rows.isna().sum()):
        notes.append(f"{lost:,} labelled rows match no {noun} of this run, and are left out.")
    own = rows.map(_squeezed(units.text[known.index]))
    if (differs := rows.notna() & (shown != own) & (shown != "") & (own != "")).any():
        _check_texts(table, column, differs, among(shown, _squeezed(units.text)), noun)
    return rows


def _check_texts(
    table: OwnTable, column: str, differs: pd.Series, is_known: pd.Series, noun: str
) -> None:
    """A spreadsheet may garble a few texts, but it does not swap them."""
    header = table.headers[column]
    table.reject(
        differs & is_known,
        "text",
        f"is another {noun}'s text, and does not match its '{header}'",
        "One column was probably sorted without the others. If the labels belong to the "
        + (
            "texts beside them, delete the column of codes, and if to the codes, that of texts."
            if column == "code"
            else "ids beside them, delete the column of texts. Otherwise restore the order."
        ),
    )
    if differs.mean() > MOST_UNKNOWN and column != "code":
        remedy = (
            f"Give the labels with the {noun}s that they were made for. If the texts were only "
            "changed, delete their column."
        )
        table.reject(differs, "text", f"is not the text that its '{header}' has", remedy)


def _check_gaps(
    table: OwnTable, column: str, cells: pd.DataFrame, may_be_sorted: bool, notes: list[str]
) -> None:
    """Refuse a sheet that has many empty cells among its filled ones, as they may stand for no."""
    is_answer = ~cells.isin(["", NOT_NEEDED]).all(axis=1)
    gaps = (cells == "").all(axis=1) & is_answer[::-1].cummax()[::-1]
    is_suspect = gaps.sum() > MOST_GAPS * (gaps.sum() + is_answer.sum())
    if is_suspect and (not may_be_sorted or _ends_in_one_answer(cells[column], gaps)):
        remedy = (
            "An empty cell may mean no, and leaving it out would then bias the estimate. Write no "
            "where that is meant, and ? where people could not tell. Delete rows that nobody read."
        )
        table.reject(gaps, column, "is empty, though later ones are filled in", remedy)
    if gaps.any():
        header = table.headers[column]
        notes.append(f"Empty cells among the labels in '{header}' are left out: {gaps.sum():,}.")


def _ends_in_one_answer(cells: pd.Series, gaps: pd.Series) -> bool:
    """Tell whether a coder went over to writing one answer alone, and leaving the others empty."""
    if (answers := cells[cells != ""]).empty:
        return False
    run = (is_last := answers == answers.iloc[-1])[::-1].cummin()[::-1]
    # A sheet that was filled in part and then sorted has gaps before such a run too.
    are_late = gaps.loc[run.idxmax() :].sum() > (1 - MOST_GAPS) * gaps.sum()
    return bool(are_late and is_last[~run].mean() ** run.sum() < UNLIKELY)


def _votes(
    table: OwnTable, name: str, read: Reader, rows: pd.Series, unit: Unit, notes: list[str]
) -> pd.DataFrame:
    """List each `label` that was given, with its unit's `row`, its `coder`, and `is_final`."""
    columns = [key for key in _coder_columns(name) if key in table]
    cells = table.cells[columns].apply(lambda column: column.str.casefold())
    if unit.key not in table or "draw_weight" in table:
        _check_gaps(table, columns[0], cells, unit.key in table, notes)
    is_skipped = cells.isin([NOT_NEEDED, UNSURE])
    plain = replace(table, cells=table.cells.assign(**table.cells[columns].mask(is_skipped, "")))
    parts = []
    for key in columns:
        given = pd.DataFrame({"row": rows, "label": read(plain, key).astype(float)}).dropna()
        # Without their names, a unit's second row is taken to be a second coder's.
        who = table.cells.get("coder", (given.groupby("row").cumcount() + 1).map("row {}".format))
        coder = f"{table.headers[key]}, " * (len(columns) > 1) + who[given.index].astype("str")
        parts.append(given.assign(coder=coder, is_final=key.endswith("(final)")))
    others = [
        f"'{header}'"
        for header in table.other_headers
        if (normalised(header).startswith(normalised(name)) or re.search(BY_PEOPLE, header))
        and not header.endswith((CONFIDENCE, STATUS, LABELLER))
    ]
    if others:
        notes.append(
            f"Any labels in {listed(others)} are not used. Call a second coder's column '{name} 2'."
        )
    if unsure := int((cells == UNSURE).all(axis=1).sum()):
        notes.append(
            f"People could not tell {name} for {unsure:,} {unit.noun}s, which are left out."
        )
    votes = pd.concat(parts, ignore_index=True)
    return votes.assign(coder=votes.coder.str.removesuffix(", row 1"))


def _agreed(
    votes: pd.DataFrame, name: str, is_averaged: bool, ids: pd.Series, unit: Unit, notes: list[str]
) -> pd.Series:
    """Give each unit its final label, or else that which most coders gave, in any row or column."""
    votes = votes[votes.is_final == votes.groupby("row").is_final.transform("any")]
    labels, is_averaged = (
        votes.groupby("row").label,
        is_averaged and not votes.label.isin([0, 1]).all(),
    )
    if not (shared := labels.size() > 1).any():
        return labels.first()
    rule = "Their mean counts" if is_averaged else "The majority counts, and a tie is drawn by lot"
    notes.append(
        f"Several coders labelled {name} in {shared.sum():,} {unit.noun}s, and differ on "
        f"{(labels.nunique() > 1).sum():,}. {rule}."
    )
    if is_averaged:
        return labels.mean()
    counts = votes.groupby(["row", "label"]).size()
    most = (
        counts[counts == counts.groupby("row").transform("max")].reset_index().groupby("row").label
    )
    # Leaving ties out would leave the hard units out. The lot goes by the id, and not by the row.
    return pd.Series(
        {row: tied.iloc[zlib.crc32(ids[row].encode()) % len(tied)] for row, tied in most}
    )


def _squeezed(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"\s+", " ", regex=True).str.strip()
