"""The figure of accuracy against SICI, in one panel for the report's first screen."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.stance.figures import regimes
from undertone.papers.stance.figures.grid import SICI_AXIS
from undertone.papers.stance.items import CORPORA
from undertone.report.style import GREY, legend_below, looks_of, say, small_panel

TABLE = replace(
    regimes.TABLE,
    description="If SICI measures difficulty, a solid line falls. Where it follows its dotted one, "
    "SICI only follows the labels. Bands are 95% intervals.",
)


def tabulate(points: pd.DataFrame) -> pd.DataFrame:
    """Keep the first model's accuracy and the majority class's."""
    first = points[points.model.isin(points.model.head(1))]
    return first[first.series.isin(["accuracy", "majority"])]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a line for each corpus, beside the majority class's."""
    figure, axis = small_panel()
    axis.set(title="".join(table.model.head(1)), ylabel="accuracy", **SICI_AXIS)
    if table.empty:
        say(axis, "No item has a SICI.")
    for corpus, look in looks_of(table.corpus).items():
        rows = table[table.corpus == corpus]
        own, majority = (rows[rows.series == name] for name in ("accuracy", "majority"))
        axis.fill_between(own.sici, own.ci_low, own.ci_high, color=look.color, alpha=0.15, lw=0)
        axis.plot(own.sici, own.value, f"{look.marker}-", color=look.color, label=CORPORA[corpus])
        axis.plot(majority.sici, majority.value, ":", color=look.color)
    axis.plot([], [], ":", color=GREY, label="the most frequent label")
    legend_below(figure, columns=3)
    return figure
