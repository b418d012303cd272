"""threads_effects: what each conversational move does to negativity further down."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    Look,
    dot_rows,
    legend_below,
    panels,
    say,
)
from undertone.schema import TEXT
from undertone.threads.causal.observational import NEGATIVE_CONTROL
from undertone.threads.causal.tables import EFFECTS
from undertone.threads.labelling.quality import primary_controls
from undertone.threads.scheme import PLACEBO
from undertone.threads.variants import FORECASTER

TABLE = replace(
    EFFECTS,
    description="A tag's effect on the negativity of a post's descendants, with 95% intervals over "
    "threads. Left: the change in a model's P(negative) on the test threads when the tag is forced "
    "on in place of off; the intervals allow for seeds, and the grey band is the placebo's. The "
    "paper's C3T reads each reply, which hides most of an effect. Middle: estimates from the "
    "labels alone, in all events. An effect on earlier posts reveals confounding. Right: the posts "
    "that the doubly robust estimate leaves out, as none is comparable. Each tag is given with its "
    "labels' control. These are observational, model-based estimates. They assume order in time, "
    "consistency, positivity, limited interference, and ignorability given the thread's context.",
    columns={**EFFECTS.columns, "line": TEXT},
)
MODELLED = {
    FORECASTER: Look("forecasting C3T", BLUE),
    "first hop": Look("the same, first hop only", "#8FC1E3", "v"),
    "c3t": Look("the paper's C3T", INK, "x"),
}
OBSERVED = {
    "plain": Look("plain difference", GREY, "s"),
    "aipw": Look("doubly robust", ORANGE, "D"),
    "aipw_adjusted": Look("the same, given the post's own labels", GREEN, "^"),
    NEGATIVE_CONTROL: Look("on earlier posts (should be 0)", VERMILION, "P"),
}


def main_model(effects: pd.DataFrame) -> str:
    """Return the forecasting C3T's name, or the paper's if `effects` has no row of the first."""
    return FORECASTER if (effects.estimator == FORECASTER).any() else "c3t"


def with_row_labels(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Return `effects` with a `line` that names each tag and its control in `quality`.

    `quality` holds one labeller's rows.
    """
    lines = {
        row.Index: f"{row.Index} ({'yours; others ' * row.by_user}{row.result})"
        for row in primary_controls(quality).itertuples()
    }
    return effects.assign(line=effects.tag.map(lines | {PLACEBO: PLACEBO}))


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Return the overall rows of `effects`, each labelled with its tag's control in `quality`."""
    return with_row_labels(
        effects[(effects.subgroup == "all") & effects.split.isin(["test", "all"])], quality
    )


def draw(table: pd.DataFrame) -> Figure:
    """Return the effects in `table`: the models', those from the labels, and their overlap."""
    figure, axes = panels(1, 3, height=4.6)
    left, middle, right = axes[0]
    left.get_gridspec().set_width_ratios([3, 3, 1.1])
    order, k = list(table.line.unique()), table.k.max()
    table = table.rename(columns={"ate": "value"})
    first_hop = table[(table.estimator == FORECASTER) & (table.k == 1) & (k > 1)]
    table = pd.concat([table[table.k == k], first_hop.assign(estimator="first hop")])
    for axis, title, looks in [
        (left, "By a model", MODELLED),
        (middle, "From the labels", OBSERVED),
    ]:
        rows = table[table.estimator.isin(looks)]
        dot_rows(axis, rows, "line", order, "estimator", looks)
        axis.axvline(0, color=INK, linewidth=0.7)
        axis.set_title(f"{title} (n ≤ {rows.n.max():,} posts)")
        axis.set_xlabel(f"change in negativity within {k} hop{'s' * int(k > 1)}")
        if rows.value.isna().all():
            say(axis, "too few threads")
    placebo = table[(table.tag == PLACEBO) & (table.estimator == main_model(table))]
    for row in placebo.dropna(subset="ci_low").itertuples():
        floor = max(abs(row.ci_low), abs(row.ci_high))
        left.axvspan(-floor, floor, color=GREY, alpha=0.2, linewidth=0)
    reach = max(abs(end) for axis in (left, middle) for end in axis.get_xlim())
    for axis in (left, middle):
        axis.set_xlim(-reach, reach)
    _draw_trimmed(right, table[table.estimator == "aipw"], order)
    legend_below(figure, columns=3)
    return figure


def _draw_trimmed(axis: Axes, rows: pd.DataFrame, order: list[str]) -> None:
    for row in rows.itertuples():
        y, known = order.index(row.line), pd.notna(row.clipped)
        if known:
            axis.barh(y, 100 * row.clipped, height=0.5, color=ORANGE, alpha=0.5)
        axis.text(4, y, f"{row.clipped:.0%}" if known else "too few", va="center", fontsize=8)
    axis.set(title="Trimmed", xlabel="% of posts", xlim=(0, 100))
    axis.grid(axis="y", visible=False)
