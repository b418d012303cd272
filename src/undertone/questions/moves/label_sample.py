"""Checks that labels are people's, and on a random sample. Others would correct nothing."""

import re

import numpy as np
import pandas as pd

from undertone.annotation.definitions import CONFIDENCE
from undertone.inputs.tables.table import OwnTable
from undertone.questions.moves.label_tables import BY_PEOPLE
from undertone.questions.moves.measurements import Measurements

DOUBTFUL, FEWEST_DOUBTFUL = (0.35, 0.65), 20  # a model's confidence, and posts that have one such
FEWEST_COPIED = 20
MOST_Z = 4  # standard errors, which a random sample exceeds once in 16,000 times
STANDS_FOR = (0.25, 2)  # times the posts, that a sample's chances may imply


def check_copies(table: OwnTable, values: pd.DataFrame, measured: Measurements) -> pd.DataFrame:
    """Refuse a model's own labels, and drop a measured outcome that came along with the sample.

    Args:
        table: The table of labels.
        values: Its labels, with a row for every post.
        measured: The posts, with the model's labels.

    Returns:
        The columns of `values` that are people's labels.
    """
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
        doubtful = int(measured.confidence[name][given.index].between(*DOUBTFUL).sum())
        came_along = name + CONFIDENCE in table.other_headers and len(given) >= FEWEST_COPIED
        if came_along or doubtful >= FEWEST_DOUBTFUL:
            agreed = f" If they really agreed on all, delete the column '{name}{CONFIDENCE}'."
            table.refuse(
                f"all {len(given):,} labels of {name} are the same as the model's, so they seem to "
                f"be its own, and check nothing. Give people's labels, or delete the column "
                f"'{name}'.{agreed * (doubtful < FEWEST_DOUBTFUL)}"
            )
    return values


def check_drawn(
    table: OwnTable, values: pd.DataFrame, probability: pd.Series | None, measured: Measurements
) -> None:
    """Refuse labels whose posts, weighted by their chances, are unlike all the posts.

    Args:
        table: The table of labels.
        values: Its labels, with a row for every post.
        probability: Each post's chance of being drawn, or None if those are equal.
        measured: The posts. Their own labels are known for all, and so can be compared.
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
        implied, posts = (1 / probability).sum(), len(probability)
        if not STANDS_FOR[0] * posts <= implied <= STANDS_FOR[1] * posts:
            table.refuse(
                f"its rows stand for {implied:,.0f} posts, and there are {posts:,}. {remedy}"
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
