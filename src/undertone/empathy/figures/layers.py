"""empathy_layers: how well each layer separates high from low empathy."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.empathy.tables import PROBES
from undertone.report.style import BLUE, GREY, INK, ORANGE, legend_below, panels

TABLE = replace(
    PROBES,
    description="How far a difference-of-means probe separates a facet's high texts from its "
    "low ones. Read the solid lines, which are held out: the dotted ones are fitted and scored on "
    "the same items, and are high even for shuffled labels. Orange is what remains after "
    "regressing out one surface score, which cannot remove all that the surface predicts. The "
    "controls are shuffled labels: the grey band holds 95% of their held-out results, and the "
    "dashed line is the top of the same band for residuals.",
)
LINES = {
    "d_heldout": ("raw, held out", BLUE, "-"),
    "d": ("raw, in sample", BLUE, ":"),
    "d_residual_heldout": ("residual, held out", ORANGE, "-"),
    "d_residual": ("residual, in sample", ORANGE, ":"),
    "d_shuffled_heldout": ("shuffled, held out (95% band)", GREY, "-"),
    "d_shuffled": ("shuffled, in sample", GREY, ":"),
    "d_shuffled_residual_heldout_high": ("shuffled residual, held out (top of band)", INK, "--"),
}


def draw(probes: pd.DataFrame) -> Figure:
    """Return the figure of `probes`, with a panel for each model and facet."""
    figure, axes = panels(probes.model.nunique(), probes.facet.nunique())
    for axis, (_, rows) in zip(
        axes.flat, probes.groupby(["model", "facet"], sort=False), strict=True
    ):
        _draw_panel(axis, rows)
    for axis in axes[:, 0]:
        axis.set_ylabel("Cohen's d")
    legend_below(figure, columns=3)
    return figure


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    low, high = rows.d_shuffled_heldout_low, rows.d_shuffled_heldout_high
    axis.fill_between(rows.layer, low, high, color=GREY, alpha=0.2, linewidth=0)
    for column, (label, color, line) in LINES.items():
        axis.plot(
            rows.layer,
            rows[column],
            line,
            color=color,
            label=label,
            lw=0.8 if color == INK else 1.5,
        )
    peak = rows.loc[rows.d_residual.idxmax()]
    axis.plot(peak.layer, peak.d_residual, "v", color="black", ms=6, label="residualised peak")
    raw = rows.loc[rows.d.idxmax()]
    axis.plot(raw.layer, raw.d, "v", color="black", mfc="white", ms=6, label="raw peak")
    axis.set(xlabel="layer", title=f"{peak.model}: {peak.facet.capitalize()} (n = {peak.n})")
