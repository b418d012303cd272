"""threads_effects: what each conversational move does to negativity further down."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.report.style import BLUE, GREY, INK, VERMILION, legend_below, panels
from undertone.report.verdict import Control
from undertone.schema import TEXT
from undertone.threads.tables import EFFECTS

TABLE = replace(
    EFFECTS,
    description="The change in C3T's P(negative) for a post's descendants when a tag is forced on "
    "in place of off, on the held-out event, with 95% intervals over threads and seeds. A marker "
    "shows whether the tag's labeller passed its control. These are observational, model-based "
    "estimates. They assume order in time, consistency, positivity, limited interference, and "
    "ignorability given the thread. With no placebo tag to give the noise floor, they show the "
    "model's sensitivity to a tag, and not that the move has an effect.",
    columns={**EFFECTS.columns, "control": TEXT},
)
LOOKS = {
    Control.PASSED: (BLUE, "o"),
    Control.FAILED: (VERMILION, "X"),
    Control.NOT_RUN: (GREY, "s"),
}


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    return effects.assign(control=effects.tag.map(quality.set_index("task").control))


def draw(table: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 1)
    axis, rows = axes[0, 0], table.sort_values("ate", ignore_index=True)
    axis.axvline(0, color=INK, linewidth=0.7)
    for control, (color, marker) in LOOKS.items():
        tags = rows[rows.control == control].dropna(subset="ate")
        if len(tags):
            axis.hlines(tags.index, tags.ci_low, tags.ci_high, color=color)
            label = f"labeller's control {control}"
            axis.plot(tags.ate, tags.index, marker, color=color, markersize=6, label=label)
    for y in rows.index[rows.ate.isna()]:
        axis.text(0, y, "  no estimate: the tag could not be labelled", va="center", color=GREY)
    axis.set(
        yticks=rows.index,
        yticklabels=rows.tag,
        ylim=(-0.6, len(rows) - 0.4),
        xlabel=f"change in P(negative) within {rows.k.max()} hops, tag on minus off",
        title=f"C3T's sensitivity to each tag (n = {rows.n.max():,} posts with a reply)",
    )
    legend_below(figure, columns=3)
    return figure
