"""Draws the posts that people are to label, and writes their sheet."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.sheets import NOT_NEEDED, UNSURE, codes_of, write_workbook
from undertone.inputs.posts.trees import NO_POST
from undertone.inputs.tables.values import FLAG_WORDS
from undertone.questions.moves.comparison import comparisons
from undertone.questions.moves.measurements import Measurements, counted_ancestors
from undertone.resources import load_prompts
from undertone.schema import FLAG, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import random_stream
from undertone.stats.confounders import orthonormal, unexplained
from undertone.stats.regression import Guess, Rows, solve
from undertone.stats.sampling import chances, doubted, draw, draw_weights

SHEET_KEY = Table(
    "Which post each row of the labelling sheet shows. `probability` is a post's chance of being "
    "drawn, and is null for a reply that is only there for its parent's outcome.",
    key=("code",),
    columns={
        "code": TEXT,
        "post_id": TEXT,
        "probability": Nullable(NUMBER),
        "draw_weight": Nullable(NUMBER),
        "asks_moves": FLAG,
        "asks_outcome": FLAG,
    },
)


def to_be_labelled(measured: Measurements) -> tuple[list[str], list[str]]:
    """List the moves and the outcome that a model labelled, or else all the moves."""
    moves = [move for move in measured.moves if move in measured.confidence]
    outcome = [measured.outcome] if measured.outcome in measured.confidence else []
    return (moves, outcome) if moves or outcome else (list(measured.moves), [])


def is_useful(measured: Measurements) -> pd.Series:
    """Flag the posts that a sheet may draw, as a label of them bears on some estimate."""
    moves = to_be_labelled(measured)[0]
    return measured.values[moves].notna().any(axis=1) if moves else measured.later.notna()


def post_weights(measured: Measurements) -> np.ndarray:
    """Weigh each useful post by how far its labels could move the effects. The others get NaN.

    A post without an outcome bears only on a prevalence, and gets the least weight.
    """
    (moves, outcome), design = to_be_labelled(measured), comparisons(measured)[-1].design
    useful, variances = is_useful(measured).to_numpy(), np.zeros(len(measured.posts))
    rows = useful & design.units.later.notna().to_numpy()
    later, spread = design.units.later.to_numpy()[rows], 0.0
    if outcome and rows.any():
        later = doubted(measured.measured(measured.confidence[outcome[0]].to_numpy(float))[rows])
        spread = later * (1 - later)
    for move in measured.moves if rows.any() else []:
        said = measured.confidence.get(move, measured.values[move]).to_numpy(float)[rows]
        chance = doubted(said) if move in moves else np.nan_to_num(said)
        rest = unexplained(later, orthonormal(design.before.to_numpy()[rows]))
        forms = [
            Rows(np.tile([1.0, n], (len(rest), 1)), rest, p)
            for n, p in enumerate([1 - chance, chance])
        ]
        if (solution := solve(forms, logistic=False)) is not None:
            own = Guess(forms, spread).uncertainty(solution)[:, 1]
            variances[rows] += own / (np.sqrt(own).mean() ** 2 or 1)
    weights = np.full(len(useful), np.nan)
    weights[useful] = draw_weights(variances[useful])
    return weights


def stratified_chances(measured: Measurements, size: int) -> np.ndarray:
    """Give each post the chance that it had on a sheet of the first format, which has no weights.

    That had four strata, by whether a post has an outcome, and whether the model gave it any move.
    """
    moves, outcome = to_be_labelled(measured)
    has_move = measured.values[list(measured.moves)].eq(1).any(axis=1)
    strata = (2 * measured.later.notna() + has_move).where(is_useful(measured))
    shares = np.sqrt(sizes := strata.value_counts()) * np.where(sizes.index < 2, 0.4, 1)
    units = size // 2 if outcome and measured.reach and moves else size
    counts = (units * shares / shares.sum()).round().clip(lower=2).clip(upper=sizes)
    return np.asarray(strata.map(counts / sizes))


def sheet_key(measured: Measurements, size: int, seed: int) -> pd.DataFrame:
    """Draw a run's sample."""
    rng = random_stream(seed, "threads_labelling_key")
    return draw_sample(measured, post_weights(measured), size, rng)


def draw_sample(
    measured: Measurements, weights: np.ndarray, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw up to `size` posts, as the rows of `SHEET_KEY` in the sheet's order.

    If the outcome needs labels too, each post comes with one of its replies.
    """
    (moves, outcome), posts = to_be_labelled(measured), measured.posts
    order = draw(weights, size // 2 if outcome and measured.reach and moves else size, rng)
    replies = pd.Series(order if outcome else [], order if outcome else [], int)
    if outcome and measured.reach:
        replies = _one_reply_each(measured, order, rng)
    shown = pd.concat([pd.Series(order, order), replies])
    key = posts.loc[shown.loc[order].unique(), ["post_id"]]
    carriers = (
        pd.Series(order, order) if moves else replies
    )  # a post that is not shown has its reply
    chance = chances(weights[order], int(np.isfinite(weights).sum()))
    return key.assign(
        probability=pd.Series(chance, order),
        draw_weight=pd.Series(weights[carriers.index], carriers).groupby(level=0).first(),
        asks_moves=key.index.isin(order) & bool(moves),
        asks_outcome=key.index.isin(replies),
        code=codes_of(posts.loc[key.index]),
    )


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
    write_workbook(
        path,
        [*wording["instructions"], *defined],
        shown,
        blank,
        [*FLAG_WORDS, UNSURE],
        rows.draw_weight,
    )


def _one_reply_each(
    measured: Measurements, drawn: np.ndarray, rng: np.random.Generator
) -> pd.Series:
    """Give each drawn post one reply, of those that its outcome is the mean of."""
    ancestors = counted_ancestors(measured.posts, measured.reach)
    replies, hops = np.nonzero((ancestors != NO_POST) & ~np.isnan(measured.outcomes)[:, None])
    pairs = pd.Series(replies, ancestors[replies, hops])
    pairs = pairs[pairs.index.isin(drawn)].sample(frac=1, random_state=rng)
    return pairs[~pairs.index.duplicated()]
