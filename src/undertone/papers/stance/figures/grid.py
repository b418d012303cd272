"""What the stance figures share: a row for each model, a column for each corpus, bins of SICI."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.stance.items import CORPORA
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

    The column `items` has each panel's n. `legend` is the legend's number of columns, and `height`
    is a row's, in inches.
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
    """Split the rated rows into quantile bins of rising SICI. Equal values stay together."""
    rated = rows.dropna(subset="sici")
    count = np.clip(len(rated) // MIN_ITEMS_PER_BIN, 1, MAX_BINS)
    below = rated.sici.rank(method="min") - 1
    return [group for _, group in rated.groupby(below * count // len(rated))]
