"""threads_effects: what each conversational move does to negativity further down."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    Look,
    dot_rows,
    legend_below,
    panels,
    say,
)
from undertone.schema import TEXT
from undertone.threads.causal.tables import EFFECTS
from undertone.threads.labelling.quality import primary_controls
from undertone.threads.scheme import PLACEBO

TABLE = replace(
    EFFECTS,
    description="A tag's effect on the negativity of a post's descendants, with 95% intervals over "
    "threads. Left: the change in C3T's P(negative) on the test threads when the tag is forced "
    "on in place of off; the intervals allow for seeds, and the grey band is the placebo's. Right, "
    "on its own scale: estimates from the labels alone, in all events. Each tag is given with its "
    "labels' control. These are observational, model-based estimates. They assume order in time, "
    "consistency, positivity, limited interference, and ignorability given the thread's context.",
    columns={**EFFECTS.columns, "line": TEXT},
)
OBSERVED = {
    "plain": Look("plain difference", GREY, "s"),
    "aipw": Look("doubly robust", ORANGE, "D"),
    "aipw_adjusted": Look("the same, given the post's own labels", GREEN, "^"),
}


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
    """Return the effects in `table`: C3T's on the left, and those from the labels on the right."""
    figure, axes = panels(1, 2, height=4.2)
    table, order, k = (
        table.rename(columns={"ate": "value"}),
        list(table.line.unique()),
        table.k.max(),
    )
    modelled = table[(table.estimator == "c3t") & table.k.isin([1, k])]
    hops = {
        "1": Look("C3T, first hop", "#8FC1E3", "v"),
        str(k): Look(f"C3T, within {k} hop{'s' * int(k > 1)}", BLUE),
    }
    dot_rows(axes[0, 0], modelled.astype({"k": str}), "line", order, "k", hops)
    for row in (
        modelled[(modelled.tag == PLACEBO) & (modelled.k == k)].dropna(subset="ci_low").itertuples()
    ):
        reach = max(abs(row.ci_low), abs(row.ci_high))
        axes[0, 0].axvspan(-reach, reach, color=GREY, alpha=0.2, linewidth=0)
    observed = table[table.estimator != "c3t"]
    dot_rows(axes[0, 1], observed, "line", order, "estimator", OBSERVED)
    titles = {"C3T's sensitivity": modelled, "From the labels": observed}
    for axis, (title, rows) in zip(axes.flat, titles.items(), strict=True):
        axis.axvline(0, color=INK, linewidth=0.7)
        axis.set(title=f"{title} (n = {rows.n.max():,} posts)", xlabel="change in negativity")
        axis.locator_params(axis="x", nbins=4)
        if rows.value.isna().all():
            say(axis, "too few threads")
    legend_below(figure, columns=3)
    return figure
