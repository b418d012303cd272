"""threads_effects: what each conversational move does to negativity further down."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.threads.causal.effects import EFFECTS
from undertone.papers.threads.labelling.quality import primary_controls
from undertone.papers.threads.scheme import PLACEBO
from undertone.papers.threads.variants import FORECASTER
from undertone.questions.moves.estimators import NEGATIVE_CONTROL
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

TABLE = replace(
    EFFECTS,
    description="An effect is credible where the model, on the left, and the labels, in the "
    "middle, agree on it, and where it is absent on earlier posts. Each point is a tag's effect on "
    "the negativity of the replies below, with its 95% interval over threads. The model forces the "
    "tag on and off in the test threads; the grey band is its placebo. The paper's C3T reads each "
    "reply, which hides most of an effect. The last panel gives the posts that have no comparable "
    "ones, and are left out. Each tag is given with the outcome of its labels' control. Nothing "
    "was randomised, so a hidden cause could explain any of these.",
    columns={**EFFECTS.columns, "line": TEXT},
)
MODELLED = {
    FORECASTER: Look("forecasting C3T", BLUE),
    "c3t": Look("the paper's C3T", INK, "x"),
}
OBSERVED = {
    "aipw": Look("doubly robust", ORANGE, "D"),
    "aipw_adjusted": Look("the same, given the post's own labels", GREEN, "^"),
    NEGATIVE_CONTROL: Look("on earlier posts (should be 0)", VERMILION, "P"),
}


def main_model(effects: pd.DataFrame) -> str:
    """Name the forecasting C3T, or the paper's if only that has effects."""
    return FORECASTER if (effects.estimator == FORECASTER).any() else "c3t"


def with_row_labels(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Add a `line` that names each tag with the result of its labels' control."""
    lines = {
        row.Index: f"{row.Index} ({'yours; others ' * row.by_user}{row.result})"
        for row in primary_controls(quality).itertuples()
    }
    return effects.assign(line=effects.tag.map(lines | {PLACEBO: PLACEBO}))


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Pick the overall effects, and label each with its tag's control."""
    return with_row_labels(
        effects[(effects.subgroup == "all") & effects.split.isin(["test", "all"])], quality
    )


def draw(table: pd.DataFrame) -> Figure:
    """Draw the models' effects, those from the labels, and their overlap."""
    figure, axes = panels(1, 3, height=3.9)
    left, middle, right = axes[0]
    left.get_gridspec().set_width_ratios([3, 3, 1.1])
    order, k = list(table.line.unique()), table.k.max()
    table = table.rename(columns={"ate": "value"})
    table = table[table.k == k]
    for axis, title, looks in [
        (left, "By a model", MODELLED),
        (middle, "From the labels", OBSERVED),
    ]:
        rows = table[table.estimator.isin(looks)]
        dot_rows(axis, rows, "line", order, "estimator", looks)
        axis.axvline(0, color=INK, linewidth=0.7)
        axis.set_title(f"{title} (n ≤ {max(rows.n, default=0):,} posts)")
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
