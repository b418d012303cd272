"""threads_subgroups: C3T's effects, by when and where a post was written."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.analysis.effect_claims import planted_control_results
from undertone.papers.threads.causal.effects import HELD_OUT
from undertone.papers.threads.figures import effects as headline
from undertone.papers.threads.labelling.quality import primary_controls
from undertone.report.style import BLUE, INK, Look, dot_rows, panels, say
from undertone.report.verdict import Control

TABLE = replace(
    headline.TABLE,
    description="A move's effect differs between two subgroups where their intervals lie apart. "
    "This is exploratory, and not corrected for the many comparisons. The effects are the "
    "forecasting C3T's (with a saved model, that model's), in threads that it was not trained on, "
    "with 95% intervals over threads and seeds. Early is the first half of a thread's posts. A tag "
    "is left out if its labels failed their control, and all are if the model failed its own. The "
    "intervals leave out the chance in the training threads, of which the placebo gives an idea.",
)
COLUMNS = 3
DRAWN = ("timing=", "event=")


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame, planted: pd.DataFrame) -> pd.DataFrame:
    """Pick the subgroups' effects that the controls of the labels and of the model allow."""
    rows = effects[
        (effects.estimator == headline.main_model(effects)) & (effects.split == HELD_OUT)
    ]
    failed = primary_controls(quality).query("result == 'failed' and not by_user").index
    allowed = ~rows.tag.isin(failed) & (planted_control_results(planted).coarse == Control.PASSED)
    return headline.with_row_labels(rows[(rows.k == rows.k.max()) & allowed], quality)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each tag, with a row for each time and event."""
    table = table[table.subgroup.str.startswith(DRAWN)].dropna(subset="ate")
    table = table.assign(value=table.ate, subgroup=table.subgroup.str.replace("=", ": ", n=1))
    order, tags = list(table.subgroup.unique()), table.groupby("line", sort=False)
    figure, axes = panels(-(-len(tags) // COLUMNS) or 1, COLUMNS, height=0.6 + 0.18 * len(order))
    looks = {headline.main_model(table): Look("", BLUE)}
    for axis, (line, rows) in zip(axes.flat, tags, strict=False):
        axis.axvline(0, color=INK, linewidth=0.7)
        dot_rows(axis, rows, "subgroup", order, "estimator", looks)
        axis.set_title(line)
        axis.sharex(axes[0, 0])
        axis.locator_params(axis="x", nbins=4)
    for axis in axes.flat[len(tags) :]:
        axis.set_axis_off()
    if table.empty:
        say(axes[0, 1], "No effect can be shown: a control failed, or there are too few threads.")
    else:
        figure.supxlabel("change in the chance of a negative reply", fontsize=9)
    return figure
