"""The figure of how each method changes a model's errors."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.annotation.sici.rating import display_name
from undertone.papers.stance.analysis.changes import ALL, CHANGES
from undertone.report.style import INK, dot_rows, legend_below, looks_of, panels, say
from undertone.stats.paired import LEVEL

TABLE = replace(
    CHANGES,
    description="A method helps where it lies right of zero in the first two panels. One that "
    "moves the last two in opposite ways only trades one error for the other. Each point is the "
    "change from the zero-shot prompt on the same items, with its 95% interval over posts. A star "
    "marks McNemar's p below 0.05 after Holm's correction. A dagger marks a method that showed "
    "some items the texts of another corpus.",
)
PANELS = {
    ("accuracy", ALL): "Accuracy,\nall items",
    ("accuracy", "high"): "Accuracy,\nhard items",
    ("false_attribution", ALL): "A stance where\nthere is none",
    ("false_abstention", ALL): "'None' where\nthere is a stance",
}


def draw(table: pd.DataFrame) -> Figure:
    """Draw a row for each method, and a panel for each measure."""
    dagger = table.cross_corpus.map({True: " †", False: ""})
    table = table.assign(line=table.method.map(display_name) + dagger)
    order, looks = list(table.line.unique()), looks_of(table.family)
    figure, axes = panels(1, len(PANELS), height=1.1 + 0.22 * len(order))
    for axis, ((measure, regime), title) in zip(axes.flat, PANELS.items(), strict=True):
        rows = table[(table.measure == measure) & (table.regime == regime)]
        axis.axvline(0, color=INK, linewidth=0.7)
        axis.sharex(axes[0, 0])
        dot_rows(axis, rows, "line", order, "family", looks, step=0)
        for row in rows[rows.p_holm < LEVEL].itertuples():
            axis.text(row.ci_high, order.index(row.line), " *", va="center")
        axis.set(title=title, xlabel=f"change (n = {max(rows.n, default=0):,})")
        if rows.value.isna().all():
            say(axis, "too few items")
    axes[0, 0].set_ylabel(table.model.iloc[0])
    legend_below(figure, columns=4)
    return figure
