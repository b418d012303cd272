"""audit_difficulty: whether the user's systems err more on harder items."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.annotation.sici.rating import display_name
from undertone.questions.audit.difficulty import DIFFICULTY
from undertone.report.style import INK, dot_rows, legend_below, looks_of, panels, say

TABLE = replace(
    DIFFICULTY,
    description=f"{DIFFICULTY.description} Right of zero, harder items have more errors. Bars are "
    "95% intervals. The scores are a model's, and two dimensions may measure much the same.",
)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a row for SICI and for each dimension."""
    looks, rows = looks_of(table.system), table.assign(line=table.measure.map(display_name))
    figure, axes = panels(1, 1, height=1.6 + 0.7 * len(looks))
    (axis,) = axes.flat
    axis.axvline(0, color=INK, linewidth=0.7)
    dot_rows(axis, rows, "line", list(rows.line.unique()), "system", looks)
    axis.set_xlabel("change in the chance of an error, for one standard deviation")
    if table.value.isna().all():
        say(axis, "Too few errors, or too few right answers.")
    else:
        legend_below(figure, columns=4)
    return figure
