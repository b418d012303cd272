"""empathy_concept_controls: whether each score can measure what it is meant to."""

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.concept.report_tables import TABLES
from undertone.report.style import draw_controls, legend_below, panels

TABLE = TABLES["concept_controls"]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model."""
    figure, axes = panels(table.model.nunique(), 1, height=2.9, share_y=False)
    lines = table.score + " by " + table.instrument + ", " + table.control + ":\n" + table.compares
    for axis, (model, rows) in zip(
        axes.flat, table.assign(line=lines).groupby("model", sort=False), strict=True
    ):
        draw_controls(axis, rows)
        axis.set_title(model)
    legend_below(figure, columns=2)
    return figure
