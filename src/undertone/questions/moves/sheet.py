"""Draws the posts that people are to label, and writes their sheet."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.sheets import NOT_NEEDED, UNSURE, codes_of, write_workbook
from undertone.inputs.posts.trees import NO_POST
from undertone.inputs.tables.values import FLAG_WORDS
from undertone.questions.moves.measurements import Measurements, counted_ancestors
from undertone.resources import load_prompts
from undertone.schema import FLAG, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import random_stream

WITHOUT_OUTCOME = 0.4  # the weight of posts that bear on a prevalence, and on no effect

SHEET_KEY = Table(
    "Which post each row of the labelling sheet shows. `probability` is a post's chance of being "
    "drawn, and is null for a reply that is only there for its parent's outcome.",
    key=("code",),
    columns={
        "code": TEXT,
        "post_id": TEXT,
        "probability": Nullable(NUMBER),
        "asks_moves": FLAG,
        "asks_outcome": FLAG,
    },
)


def to_be_labelled(measured: Measurements) -> tuple[list[str], list[str]]:
    """List the moves and the outcome that a model labelled, or else all the moves."""
    moves = [move for move in measured.moves if move in measured.confidence]
    outcome = [measured.outcome] if measured.outcome in measured.confidence else []
    return (moves, outcome) if moves or outcome else (list(measured.moves), [])


def chances(measured: Measurements, size: int) -> pd.Series:
    """Give each post its chance of being drawn for a sheet, or NaN if its label would be no use.

    Posts are in four strata, by whether they have an outcome, and whether the model gave them any
    move. A stratum's share of the sample grows with the root of its size, so rare moves are met.
    """
    moves, outcome = to_be_labelled(measured)
    strata = _strata(measured)
    sizes = strata.value_counts()
    shares = np.sqrt(sizes) * np.where(sizes.index < 2, WITHOUT_OUTCOME, 1)
    units = size // 2 if outcome and measured.reach and moves else size
    counts = (units * shares / shares.sum()).round().clip(lower=2).clip(upper=sizes)
    return strata.map(counts / sizes).reindex(measured.posts.index)


def sheet_key(measured: Measurements, size: int, seed: int) -> pd.DataFrame:
    """Draw a run's sample. It is drawn again, and the same, when the filled sheet comes back."""
    return draw_sample(measured, size, random_stream(seed, "threads_labelling_key"))


def draw_sample(measured: Measurements, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw about `size` posts by their `chances`, as the rows of `SHEET_KEY` in the sheet's order.

    If the outcome needs labels too, each post comes with one of its replies.
    """
    (moves, outcome), posts = to_be_labelled(measured), measured.posts
    drawn, chance = pd.Series(False, posts.index), chances(measured, size)
    for _, rows in chance.groupby(_strata(measured)):
        drawn[rng.choice(rows.index, round(rows.sum()), replace=False)] = True
    for_outcome = drawn & bool(outcome)
    if outcome and measured.reach:
        for_outcome = _one_reply_each(measured, drawn, rng)
    key = posts[["post_id"]].assign(
        probability=chance.where(drawn), asks_moves=drawn & bool(moves), asks_outcome=for_outcome
    )
    key = key[drawn | for_outcome].sample(frac=1, random_state=rng)
    return key.assign(code=codes_of(posts.loc[key.index]))


def write_sheet(
    measured: Measurements, key: pd.DataFrame, definitions: Mapping[str, str], path: Path
) -> None:
    """Write the .xlsx sheet. It shows neither the model's labels, nor why a post was drawn."""
    moves, outcome = to_be_labelled(measured)
    rows = key[key.asks_moves | key.asks_outcome]
    posts, wording = measured.posts.set_index("post_id"), load_prompts("questions/moves/sheet.yaml")
    earlier = rows.post_id.map(posts.parent_id).map(posts.text).fillna("")
    shown = pd.DataFrame(
        {"Code": rows.code, "Earlier post": earlier, "Post": rows.post_id.map(posts.text)}
    )
    asked = {
        name: rows.asks_moves & (name in moves) | rows.asks_outcome & (name in outcome)
        for name in (*moves, *outcome)
    }
    blank = pd.DataFrame(
        {name: flags.map({True: "", False: NOT_NEEDED}) for name, flags in asked.items()}
    )
    defined = [
        wording["defined"].format(name=n, definition=definitions[n])
        for n in asked
        if n in definitions
    ]
    write_workbook(path, [*wording["instructions"], *defined], shown, blank, [*FLAG_WORDS, UNSURE])


def _strata(measured: Measurements) -> pd.Series:
    """Give each useful post 2 if it has an outcome, and 1 more if the model gave it a move."""
    moves, has_outcome = to_be_labelled(measured)[0], measured.later.notna()
    is_useful = measured.values[moves].notna().any(axis=1) if moves else has_outcome
    return (2 * has_outcome + measured.values[list(measured.moves)].eq(1).any(axis=1))[is_useful]


def _one_reply_each(
    measured: Measurements, drawn: pd.Series, rng: np.random.Generator
) -> pd.Series:
    """Flag one reply to each drawn post, of those that its outcome is the mean of."""
    ancestors = counted_ancestors(measured.posts, measured.reach)
    replies, hops = np.nonzero((ancestors != NO_POST) & ~np.isnan(measured.outcomes)[:, None])
    pairs = pd.DataFrame({"post": ancestors[replies, hops], "reply": replies})
    pairs = pairs[drawn.to_numpy()[pairs.post]].sample(frac=1, random_state=rng)
    return pd.Series(drawn.index.isin(pairs.drop_duplicates("post").reply), drawn.index)
