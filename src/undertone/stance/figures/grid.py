"""The layout that the stance figures share: a row for each model and a column for each corpus."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import legend_below, panels

CORPUS_NAMES = {"semeval": "SemEval-2016", "vast": "VAST"}


def draw_grid(
    table: pd.DataFrame, draw_panel: Callable[[Axes, pd.DataFrame], None], y_label: str, legend: int
) -> Figure:
    """`table` has the columns model, corpus and items (the panel's n)."""
    models, corpora = list(table.model.unique()), list(table.corpus.unique())
    figure, axes = panels(max(len(models), 1), max(len(corpora), 1))
    for (model, corpus), rows in table.groupby(["model", "corpus"]):
        axis = axes[models.index(model), corpora.index(corpus)]
        title = f"{model} on {CORPUS_NAMES[corpus]} (n = {rows['items'].iloc[0]:,})"
        axis.set(title=title, xlabel="SICI (higher is harder)", ylim=(-0.03, 1.03))
        draw_panel(axis, rows)
    for axis in axes.flat:
        if not axis.has_data():
            axis.text(0.5, 0.5, "no item has a SICI", ha="center", transform=axis.transAxes)
    for axis in axes[:, 0]:
        axis.set_ylabel(y_label)
    legend_below(figure, legend)
    return figure
