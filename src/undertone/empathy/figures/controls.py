"""empathy_controls: what each instrument has shown that it can measure."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.empathy.analysis.tables import CONTROLS
from undertone.empathy.facets import FACETS
from undertone.empathy.figures.names import SCORES
from undertone.report.style import draw_controls, legend_below, panels

TABLE = replace(
    CONTROLS,
    description="Each instrument's AUC, with a 95% interval, where a difference is known to be "
    "there. Coarse: a model's replies to emotional against neutral prompts, which any verdict "
    "needs. Fine: model-written pairs that differ in this facet alone. Matched: EPITOME replies "
    "with human levels 2 and 0, alike in the other facet and in length. A null needs those two as "
    "well. A control passes at the dashed line, with its interval clear of the solid one.",
)


def draw(controls: pd.DataFrame) -> Figure:
    controls = controls.sort_values("instrument", kind="stable")
    lines = controls.instrument + ": " + controls.control + (", " + controls.model).fillna("")
    table = controls.assign(line=lines)
    figure, axes = panels(1, len(FACETS), height=0.6 + 0.27 * lines.nunique())
    for axis, facet in zip(axes.flat, FACETS, strict=True):
        draw_controls(axis, table[table.facet == facet])
        axis.set_title(f"{facet.capitalize()} ({SCORES[facet]})")
    legend_below(figure, columns=3)
    return figure
