"""Draws the posts that people are to label, writes their sheet, and reads it back."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.sheets import row_code, write_workbook
from undertone.own.columns import Column
from undertone.own.files import read_own
from undertone.own.sources import UNLABELLED, OwnFile
from undertone.resources import load_prompts
from undertone.threads.causal.outcomes import counted_ancestors
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.reading import (
    FLAG_WORDS,
    MAX_LABELS,
    HumanLabels,
    named_columns,
    read_values,
)
from undertone.threads.trees import NO_POST

NOT_NEEDED = "not needed"
WITHOUT_OUTCOME = 0.4  # the weight of posts that bear on a prevalence, and on no effect


def to_be_labelled(measured: Measurements) -> tuple[list[str], list[str]]:
    """Return the moves and the outcome of `measured` that a model labelled, or else all moves."""
    moves = [move for move in measured.moves if move in measured.confidence]
    outcome = [measured.outcome] if measured.outcome in measured.confidence else []
    return (moves, outcome) if moves or outcome else (list(measured.moves), [])


def draw_sample(measured: Measurements, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw posts with known probabilities, and a reply to each if the outcome needs labels too.

    Posts are in four strata, by whether they have an outcome, and whether the model gave them any
    move. A stratum's share of the sample grows with the root of its size, so rare moves are met.

    Args:
        measured: The posts, with the model's labels.
        size: About how many posts people are to read.
        rng: Draws them, and their order.

    Returns:
        The rows of `SHEET_KEY`, in the sheet's order.
    """
    moves, outcome = to_be_labelled(measured)
    posts, has_replies = measured.posts, bool(outcome and measured.reach)
    strata = pd.DataFrame(
        {
            "has_outcome": measured.design.units.later.notna(),
            "flagged": measured.values[list(measured.moves)].eq(1).any(axis=1),
        }
    )
    is_useful = measured.values[moves].notna().any(axis=1) if moves else strata.has_outcome
    groups = strata[is_useful].groupby(["has_outcome", "flagged"]).groups
    shares = {
        key: np.sqrt(len(rows)) * (1 if key[0] else WITHOUT_OUTCOME) for key, rows in groups.items()
    }
    units = size // 2 if has_replies and moves else size
    probability = pd.Series(np.nan, posts.index)
    for key, rows in groups.items():
        count = min(len(rows), max(2, round(units * shares[key] / sum(shares.values()))))
        probability[rng.choice(rows, count, replace=False)] = count / len(rows)
    drawn = probability.notna()
    for_outcome = _one_reply_each(measured, drawn, rng) if has_replies else drawn & bool(outcome)
    key = posts[["post_id"]].assign(
        probability=probability, asks_moves=drawn & bool(moves), asks_outcome=for_outcome
    )
    key = key[drawn | for_outcome].sample(frac=1, random_state=rng)
    return key.assign(
        code=list(map(row_code, zip(key.post_id, posts.text[key.index], strict=True)))
    )


def write_sheet(
    measured: Measurements, key: pd.DataFrame, definitions: Mapping[str, str], path: Path
) -> None:
    """Write the sheet. It shows neither the model's labels, nor why a post was drawn.

    Args:
        measured: The posts.
        key: The rows of `SHEET_KEY`.
        definitions: The definitions of those labels that have one.
        path: The .xlsx file.
    """
    moves, outcome = to_be_labelled(measured)
    rows = key[key.asks_moves | key.asks_outcome]
    posts, wording = measured.posts.set_index("post_id"), load_prompts("threads/prompts/sheet.yaml")
    earlier = rows.post_id.map(posts.parent_id).map(posts.text).fillna("")
    shown = pd.DataFrame(
        {"Code": rows.code, "Earlier post": earlier, "Post": rows.post_id.map(posts.text)}
    )
    asked = dict.fromkeys(moves, rows.asks_moves) | dict.fromkeys(outcome, rows.asks_outcome)
    blank = pd.DataFrame(
        {name: flags.map({True: "", False: NOT_NEEDED}) for name, flags in asked.items()}
    )
    defined = [
        wording["defined"].format(name=n, definition=definitions[n])
        for n in asked
        if n in definitions
    ]
    write_workbook(path, [*wording["instructions"], *defined], shown, blank, list(FLAG_WORDS))


def read_sheet(file: OwnFile, measured: Measurements, key: pd.DataFrame) -> HumanLabels:
    """Read a sheet that people have filled in, whole or in part.

    Args:
        file: The setting `own.human_labels`.
        measured: The posts.
        key: The rows of `SHEET_KEY`.

    Returns:
        Their labels. A label that nobody gave has no column.

    Raises:
        InputError: The file, a code or an answer cannot be read, or it has no answer.
    """
    moves, outcome = to_be_labelled(measured)
    file = replace(file, labels={NOT_NEEDED: UNLABELLED} | file.labels)
    layout = {"code": Column("code", required=True), **named_columns([*moves, *outcome])}
    table = read_own(file, layout, MAX_LABELS)
    codes = table.text("code").str.casefold()
    table.reject(
        ~codes.isin(key.code),
        "code",
        "is not in this run's sample",
        "Restore it if it was edited. Otherwise the sheet is of another run: use that run's posts, "
        "moves, labeller and seed.",
    )
    table.reject(
        codes.duplicated(), "code", "is labelled twice", "Keep one row, with the agreed label."
    )
    given = read_values(table, [*moves, *outcome], [], may_be_empty=True).set_axis(codes)
    given = given.reindex(key.code).set_axis(key.index)
    given[moves], given[outcome] = given[moves][key.asks_moves], given[outcome][key.asks_outcome]
    if (given := given.dropna(axis=1, how="all")).columns.empty:
        table.refuse("no cell is filled in. Write yes or no, or unset own.human_labels.")
    ids = measured.posts.post_id
    values = given.set_axis(key.post_id).reindex(ids).set_axis(ids.index)
    return HumanLabels(values, ids.map(key.set_index("post_id").probability))


def _one_reply_each(
    measured: Measurements, drawn: pd.Series, rng: np.random.Generator
) -> pd.Series:
    """Flag one reply to each drawn post, of those that its outcome is the mean of."""
    ancestors = counted_ancestors(measured.posts, measured.reach)
    replies, hops = np.nonzero((ancestors != NO_POST) & ~np.isnan(measured.outcomes)[:, None])
    pairs = pd.DataFrame({"post": ancestors[replies, hops], "reply": replies})
    pairs = pairs[drawn.to_numpy()[pairs.post]].sample(frac=1, random_state=rng)
    return pd.Series(drawn.index.isin(pairs.drop_duplicates("post").reply), drawn.index)
