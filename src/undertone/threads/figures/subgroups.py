"""threads_subgroups: C3T's effects, by when and where a post was written."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.report.style import BLUE, INK, Look, dot_rows, panels
from undertone.threads.causal.effects import HELD_OUT
from undertone.threads.figures import effects as headline

TABLE = replace(
    headline.TABLE,
    description="Exploratory, and not corrected for the many comparisons: the forecasting C3T's "
    "effects (with a saved model, that model's) in subgroups of all threads that it was not "
    "trained on, with 95% intervals over threads and seeds. Early is the first half of a thread's "
    "posts. Veracity and stance are given where a corpus has them. The intervals leave out the "
    "chance in the training threads, of which the placebo's panel gives an idea.",
)
COLUMNS = 3


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Return the subgroups of `effects` at the largest k, with the controls in `quality`."""
    rows = effects[
        (effects.estimator == headline.main_model(effects)) & (effects.split == HELD_OUT)
    ]
    return headline.with_row_labels(rows[rows.k == rows.k.max()], quality)


def draw(table: pd.DataFrame) -> Figure:
    """Return a panel for each tag in `table`, with a row for each subgroup."""
    table = table.assign(value=table.ate, subgroup=table.subgroup.str.replace("=", ": ", n=1))
    order, tags = list(table.subgroup.unique()), table.groupby("line", sort=False)
    figure, axes = panels(len(tags) // COLUMNS, COLUMNS, height=0.6 + 0.15 * len(order))
    looks = {headline.main_model(table): Look("", BLUE)}
    for axis, (line, rows) in zip(axes.flat, tags, strict=True):
        axis.axvline(0, color=INK, linewidth=0.7)
        dot_rows(axis, rows, "subgroup", order, "estimator", looks)
        axis.set_title(line)
        axis.sharex(axes[0, 0])
        axis.locator_params(axis="x", nbins=3)
    figure.supxlabel("change in P(negative), tag on minus off", fontsize=9)
    return figure
