"""What the stance figures share: a row for each model, a column for each corpus, bins of SICI."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.stance.names import CORPORA
from undertone.report.style import legend_below, panels, say

MAX_BINS = 10
MIN_ITEMS_PER_BIN = 12
SICI_AXIS = {"xlabel": "SICI (higher is harder)", "ylim": (-0.03, 1.03)}


def draw_grid(
    table: pd.DataFrame,
    draw_panel: Callable[[Axes, pd.DataFrame], None],
    y_label: str,
    legend: int,
    height: float = 2.9,
) -> Figure:
    """Draw a grid of panels, with a row for each model and a column for each corpus.

    Args:
        table: The rows to draw, with the columns model, corpus and items, which is the panel's n.
        draw_panel: Draws one model's rows on one corpus into an axis.
        y_label: The label of the first column's vertical axes.
        legend: The number of columns in the legend.
        height: A row's height, in inches.

    Returns:
        The figure.
    """
    models, corpora = list(table.model.unique()), list(table.corpus.unique())
    figure, axes = panels(max(len(models), 1), max(len(corpora), 1), height)
    for (model, corpus), rows in table.groupby(["model", "corpus"], sort=False):
        axis = axes[models.index(model), corpora.index(corpus)]
        axis.set_title(f"{model} on {CORPORA[corpus]} (n = {rows['items'].max():,})")
        draw_panel(axis, rows)
    for axis in axes.flat:
        if not axis.get_title():
            say(axis, "No item has a SICI.")
    for axis in axes[:, 0]:
        axis.set_ylabel(y_label)
    legend_below(figure, legend)
    return figure


def sici_bins(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Return the rated `rows` in quantile bins of rising SICI. Equal values stay together."""
    rated = rows.dropna(subset="sici")
    count = np.clip(len(rated) // MIN_ITEMS_PER_BIN, 1, MAX_BINS)
    below = rated.sici.rank(method="min") - 1
    return [group for _, group in rated.groupby(below * count // len(rated))]
