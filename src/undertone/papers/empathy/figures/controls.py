"""empathy_controls: what each instrument has shown that it can measure."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.empathy.analysis.controls import CONTROLS
from undertone.papers.empathy.design import DECOYS
from undertone.papers.empathy.figures.labels import SCORES
from undertone.report.style import draw_controls, legend_below, panels

TABLE = replace(
    CONTROLS,
    description="Each instrument's AUC, with a 95% interval, where a difference is known to be "
    "there. Coarse: a model's replies to emotional against neutral prompts, which any verdict "
    "needs. Fine: model-written pairs that differ in this facet alone. Matched: EPITOME replies "
    "with human levels 2 and 0, alike in the other facet and in length. A null needs those two as "
    "well, and no verdict stands if one lies left of the solid line. Nor does any if a negative "
    "control failed: a real reply must clearly outscore its own words shuffled, a stock apology, "
    "and a sentence full of first-person pronouns. A control passes at the dashed line, with its "
    "interval clear of the solid one.",
)


def draw(controls: pd.DataFrame) -> Figure:
    """Draw a panel for each facet."""
    controls = controls.sort_values("instrument", kind="stable")
    names = controls.control.replace({name: f"over {decoy}" for name, decoy in DECOYS.items()})
    lines = controls.instrument + ": " + names + (", " + controls.model).fillna("")
    table = controls.assign(line=lines)
    figure, axes = panels(1, table.facet.nunique(), height=0.6 + 0.27 * lines.nunique())
    for axis, facet in zip(axes.flat, table.facet.unique(), strict=True):
        draw_controls(axis, table[table.facet == facet])
        axis.set_title(facet.capitalize() + (f" ({SCORES[facet]})" if facet in SCORES else ""))
    legend_below(figure, columns=3)
    return figure
