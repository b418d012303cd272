"""audit_confidence: whether the user's systems are right as often as they are sure."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.audit.scores import CALIBRATION
from undertone.report.style import INK, legend_below, looks_of, panels, say

TABLE = replace(
    CALIBRATION,
    description="Each system's accuracy in ten bins of its own confidence. Below the dashed line "
    "it is overconfident. A larger point stands for more items.",
)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a line for each system that gives a confidence."""
    figure, axes = panels(1, 1, height=0.2 if table.empty else 2.8)
    (axis,) = axes.flat
    if table.empty:
        axis.set_axis_off()
        say(axis, "To check calibration, add a column `confidence` to your predictions.")
        return figure
    axis.axline((0, 0), slope=1, color=INK, linestyle="--", linewidth=0.7)
    for system, look in looks_of(table.system).items():
        rows = table[table.system == system]
        axis.plot(rows.confidence, rows.accuracy, color=look.color, linewidth=1)
        sizes = 10 + 150 * rows.n / rows.n.sum()
        axis.scatter(
            rows.confidence, rows.accuracy, sizes, look.color, marker=look.marker, label=system
        )
    axis.set(
        xlim=(0, 1.02), ylim=(-0.04, 1.04), xlabel="confidence", ylabel="accuracy", aspect="equal"
    )
    legend_below(figure, columns=4)
    return figure
