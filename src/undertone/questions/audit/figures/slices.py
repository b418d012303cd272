"""audit_slices: the error rate of each confirmed slice, and of each gold label."""

from textwrap import fill, shorten

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.audit.scores import ALL
from undertone.report.style import GREY, INK, dot_rows, legend_below, looks_of, panels
from undertone.schema import ESTIMATE, INTEGER, TEXT, Table

MOST_SLICES, MOST_LABELS, MOST_SYSTEMS = 8, 4, 5
TABLE = Table(
    "The error rate on all items, on the worst gold labels, and on the first slices that were "
    "confirmed. Bars are 95% intervals. A slice has none here, as it was picked for its errors: "
    "the findings give its excess on other items.",
    key=("system", "group"),
    columns={"system": TEXT, "group": TEXT, "n": INTEGER, **ESTIMATE},
)


def tabulate(slices: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Gather the error rates of the most accurate systems."""
    errors = scores.assign(
        value=1 - scores.value, ci_low=1 - scores.ci_high, ci_high=1 - scores.ci_low
    )
    overall = errors[(errors.by == ALL) & (errors.metric == "accuracy")].nsmallest(
        MOST_SYSTEMS, "value"
    )
    labels = errors[(errors.metric == "recall") & errors.system.isin(overall.system)]
    worst = labels.groupby("group").ci_low.max().nlargest(MOST_LABELS).index
    labels = labels[labels.group.isin(worst)].sort_values("ci_low", ascending=False)
    slices = slices[slices.system.isin(overall.system)]
    first = slices.slice.iloc[slices.groupby("system").cumcount().argsort(kind="stable")].unique()
    slices = slices[slices.slice.isin(first[:MOST_SLICES])]
    parts = [
        overall.assign(group="all items"),
        labels.assign(group="the gold label is '" + labels.group + "'"),
        slices.assign(group=slices.slice, value=slices.error_rate),
    ]
    table = pd.concat([*parts[:2], parts[2].drop(columns=["ci_low", "ci_high"])])
    return table[list(TABLE.columns)]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a row for each group of items."""
    sizes, looks = table.groupby("group", sort=False).n.max(), looks_of(table.system)
    figure, axes = panels(1, 1, height=0.3 + (0.3 + 0.04 * len(looks)) * len(sizes))
    (axis,) = axes.flat
    dot_rows(axis, table, "group", list(sizes.index), "system", looks)
    names = (fill(shorten(group, 110, placeholder="…"), 58) for group in sizes.index)
    axis.set_yticklabels(names)
    for y, size in enumerate(sizes):
        axis.text(
            1.01,
            y,
            f"{size:,} items",
            va="center",
            color=GREY,
            transform=axis.get_yaxis_transform(),
        )
    axis.set(
        xlim=(0, min(1.02, 1.1 * table[["value", "ci_high"]].max(axis=None))), xlabel="error rate"
    )
    if len(looks) > 1:
        legend_below(figure, columns=3)
    else:
        axis.axvline(table.value.iloc[0], color=INK, linewidth=0.7)
    return figure
