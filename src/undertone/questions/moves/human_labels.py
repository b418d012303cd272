"""Checks that labels are people's and on a random sample, and sets a model's beside them."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from undertone.annotation.controls import control_auc
from undertone.annotation.human_labels import (
    BY_PEOPLE,
    LabelTable,
    Reader,
    drawn_chances,
    read_label_table,
    refuse_copied,
)
from undertone.inputs.posts.named_columns import FROM_TREES
from undertone.inputs.posts.trees import NO_POST, parent_rows
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.values import read_flags, read_number_or_flag
from undertone.questions.moves.measurements import HumanLabels, Measurements
from undertone.questions.moves.plan import SHEET_POSTS
from undertone.questions.moves.sheet import (
    is_useful,
    post_weights,
    sheet_key,
    stratified_chances,
    to_be_labelled,
)
from undertone.report.verdict import control_result
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.sampling import chances, log_likelihood

MOST_Z = 4  # standard errors, which a random sample exceeds once in 16,000 times
AUC_DRAWS = 1000

LABEL_CHECKS = Table(
    "How well the model's labels agree with people's, on your own posts. A labeller passes with an "
    "AUC of 0.65 and an interval above 0.5.",
    key=("label",),
    columns={
        "label": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["precision", "recall", "auc", "ci_low", "ci_high"], Nullable(NUMBER)),
        "result": TEXT,
    },
)


def matched_labels(
    given: OwnFile | pd.DataFrame, posts: pd.DataFrame, moves: Sequence[str], outcome: str
) -> LabelTable:
    """Read people's labels of the moves, and of the outcome unless the trees give that."""
    readers: dict[str, Reader] = dict.fromkeys(moves, read_flags)
    if outcome not in FROM_TREES:
        readers.setdefault(outcome, read_number_or_flag)
    return read_label_table(given, posts, readers, [outcome])


def read_human_labels(
    given: OwnFile | pd.DataFrame,
    measured: Measurements,
    sheet_posts: int = SHEET_POSTS,
    seed: int = 0,
) -> HumanLabels:
    """Read people's labels for some posts, and check that they can correct an estimate.

    A sheet carries its chances. Any other table is a simple random sample, unless it has a column
    `probability`.

    Raises:
        InputError: A cell cannot be read, the rows do not fit the posts, or the labels are not
            people's, or not on a random sample.
    """
    read = matched_labels(given, measured.posts, measured.moves, measured.outcome)
    table, index, probability = read.table, measured.posts.index, None
    values = _without_copies(table, read.values.reindex(index), measured)
    if "post_id" not in table:
        probability = _sheet_chances(read, measured, sheet_posts, seed)
    elif "probability" in table:
        drawn = read.rows.unique()
        probability = pd.Series(drawn_chances(read, drawn, len(index)), drawn).reindex(index)
    _check_drawn(table, values, probability, measured)
    return HumanLabels(values, probability, read.notes)


def label_checks(measured: Measurements, rng: np.random.Generator) -> pd.DataFrame:
    """Compare the model's labels with any by people, as the rows of `LABEL_CHECKS`.

    A post counts for as many as it was drawn from, and the interval resamples threads.
    """
    if measured.human is None:
        return pd.DataFrame(columns=list(LABEL_CHECKS.columns))
    rows, chance = [], measured.human.probability
    for name, true in measured.human.values.items():
        said = measured.values[name]
        known = true.notna() & said.notna()
        weights = pd.Series(1.0, true.index) if chance is None else (1 / chance).fillna(1)
        score = measured.confidence.get(name, said)
        w, is_true, is_said = (c[known].to_numpy(float) for c in (weights, true, said))
        shares = [w @ (is_true * is_said) / (w @ flags or math.nan) for flags in (is_said, is_true)]
        threads, bootstrap = measured.posts.thread_id[known], Bootstrap(rng, AUC_DRAWS)
        auc = control_auc(score[known], is_true == 1, bootstrap, threads, weights=w)
        rows.append((name, known.sum(), *shares, *auc, control_result(auc).value))
    return pd.DataFrame(rows, columns=list(LABEL_CHECKS.columns))


def _sheet_chances(read: LabelTable, measured: Measurements, size: int, seed: int) -> pd.Series:
    """Find the drawn posts' chances, which outlive a change of the seed or of the question."""
    table, rows, index = read.table, read.rows, measured.posts.index
    moves = [move for move in to_be_labelled(measured)[0] if move in read.values]
    drawn = read.values[moves or list(read.values)].dropna(how="all").index.to_numpy()
    if not moves and measured.reach:  # the sheet shows only a reply to each
        if rows.isin((key := sheet_key(measured, size, seed)).index).all():
            return key.probability.reindex(index)
        if measured.reach > 1:
            table.refuse(
                "it is another run's sheet, and does not show which posts its replies were drawn "
                "for. Use that run's posts, labeller and seed."
            )
        parents = parent_rows(measured.posts)
        rows, drawn = rows.map(pd.Series(parents)), np.setdiff1d(parents[drawn], NO_POST)
    useful = is_useful(measured)
    drawn = drawn[useful[drawn]]
    if "draw_weight" in table:
        found = drawn_chances(read._replace(rows=rows), drawn, useful.sum())
    else:  # it is of the first format, or has lost that column
        old, new = stratified_chances(measured, size), post_weights(measured)
        is_old = log_likelihood(old, drawn) > log_likelihood(new, drawn)
        found = old[drawn] if is_old else chances(new[drawn], useful.sum())
    return pd.Series(found, drawn).reindex(index)


def _without_copies(table: OwnTable, values: pd.DataFrame, measured: Measurements) -> pd.DataFrame:
    """Refuse a model's own labels, and drop a measured outcome that came along with the sample."""
    for name, column in values.items():
        given = column.dropna()
        if not given.equals(measured.values[name][given.index]):
            continue
        rivals = [header for header in table.other_headers if re.search(BY_PEOPLE, header)]
        if rivals and (name in measured.moves or name in measured.confidence):
            table.refuse(
                f"its '{name}' is the same as that of the posts in every row, so people's labels "
                f"may be in '{rivals[0]}'. Put theirs in '{name}', and delete '{rivals[0]}'."
            )
        if name not in measured.confidence:
            values = values if name in measured.moves else values.drop(columns=name)
            continue
        refuse_copied(table, name, measured.confidence[name][given.index])
    return values


def _check_drawn(
    table: OwnTable, values: pd.DataFrame, probability: pd.Series | None, measured: Measurements
) -> None:
    """Refuse labels whose posts, weighted by their chances, are unlike all the posts.

    The posts' own labels are known for all, and so can be compared. A `probability` of None stands
    for equal chances.
    """
    remedy = (
        "Label a simple random sample, such as posts.sample(300), or the run's sheet. If posts "
        "were drawn with unequal chances, give each one's in a column `probability`."
    )
    if "post_id" not in table:
        remedy = (
            "Use the moves and the labeller that the sheet was drawn for, and fill it from the top."
        )
    elif probability is not None:
        remedy = (
            f"The column '{table.headers['probability']}' is read as each post's chance of being "
            f"drawn. If it is not that, leave it out: {table.file.ignore_remedy('probability')}."
        )
    weights = pd.Series(1.0, values.index) if probability is None else 1 / probability
    for name, labels in values.items():
        said = measured.values[name]
        # A sheet's replies are drawn through their parents, and have no chance of their own.
        if name == measured.outcome and measured.reach and "post_id" not in table:
            continue
        if not (rows := labels.notna() & said.notna() & weights.notna()).any():
            continue
        shares = weights[rows] / weights[rows].sum()
        parts = shares * (said[rows] - said.mean())
        by_thread = (parts - shares * parts.sum()).groupby(measured.posts.thread_id).sum()
        variance = max(np.square(by_thread).sum(), np.square(shares).sum() * said.var())
        if said.dropna().isin([0, 1]).all() and abs(parts.sum()) > MOST_Z * np.sqrt(variance):
            table.refuse(
                f"its posts are no random sample: by your table {said.mean() + parts.sum():.0%} of "
                f"them have {name}, against {said.mean():.0%} of all posts. {remedy}"
            )
