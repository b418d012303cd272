"""The figure of how each method changes a model's errors."""

from dataclasses import replace
from itertools import cycle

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
    WIDTH_INCHES,
    Look,
    dot_rows,
    say,
)
from undertone.stance.analysis.changes import ALL
from undertone.stance.analysis.tables import CHANGES
from undertone.stance.names import REASONS, display_name
from undertone.stats.paired import LEVEL

TABLE = replace(
    CHANGES,
    description="Each method against the zero-shot prompt on the same items, which is the control "
    "and the origin. Above: the change in the two errors' shares, where both replies were read. "
    "Methods that only trade one for the other lie along the dashed line. Below: the change in "
    "accuracy, which counts flips and unreadable replies too. A star marks McNemar's p below 0.05 "
    "after Holm's correction. Intervals are 95%, over posts. A dagger marks a method that showed "
    "some items the texts of another corpus.",
)
NEAR = 0.07  # of an axis
MARKERS = [(BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (VERMILION, "D"), (INK, "v")]


def draw(table: pd.DataFrame) -> Figure:
    """Return the figure of `table`: the two errors' trade-off above, and accuracy below."""
    numbers = pd.Series(pd.factorize(table.method)[0] + 1, table.index).astype(str)
    dagger = table.cross_corpus.map({True: " †", False: ""})
    table = table.assign(
        number=numbers, line=numbers + "  " + table.method.map(display_name) + dagger
    )
    looks = {
        name: Look(name, *marker) for name, marker in zip(table.family.unique(), cycle(MARKERS))
    }
    heights = [4.2, 0.9 + 0.21 * table.method.nunique()]
    figure = Figure(figsize=(WIDTH_INCHES, sum(heights)), layout="constrained")
    above, below = figure.subfigures(2, squeeze=False, height_ratios=heights).flat
    _draw_plane(above.subplots(), table[table.regime == ALL], looks)
    regimes = table[table.measure == "accuracy"].groupby("regime", sort=False)
    axes = below.subplots(1, len(regimes), sharex=True, sharey=True)
    for axis, (_, rows) in zip(axes, regimes, strict=True):
        _draw_accuracy(axis, rows, looks)
    below.supxlabel("change in accuracy", fontsize=9)
    return figure


def _draw_plane(axis: Axes, rows: pd.DataFrame, looks: dict[str, Look]) -> None:
    x, y = (
        rows[rows.measure == measure].set_index("number")
        for measure in ("false_attribution", "false_abstention")
    )
    axis.axline((0, 0), slope=-1, color=INK, linewidth=0.7, linestyle="--")
    axis.axhline(0, color=INK, linewidth=0.7)
    axis.axvline(0, color=INK, linewidth=0.7)
    for family, look in looks.items():
        across, up = x[x.family == family], y[y.family == family]
        axis.hlines(up.value, across.ci_low, across.ci_high, color=look.color, alpha=0.2)
        axis.vlines(across.value, up.ci_low, up.ci_high, color=look.color, alpha=0.2)
        axis.plot(across.value, up.value, look.marker, color=look.color, label=family)
    points = pd.DataFrame({"x": x.value, "y": y.value}).dropna()
    cells = (points / (NEAR * points.abs().max()).clip(lower=1e-9)).round()
    # Points that lie close together share a label, as their own would overlap.
    for _, near in points.groupby([cells.x, cells.y]):
        label = ",".join(near.index)
        axis.annotate(label, near.max(), (3, 3), textcoords="offset points", fontsize=8)
    axis.set(
        title=f"{rows.model.iloc[0]} (n = {rows.n.iloc[0]:,})",
        xlabel="change in false attribution",
        ylabel="change in false abstention",
    )
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _draw_accuracy(axis: Axes, rows: pd.DataFrame, looks: dict[str, Look]) -> None:
    axis.axvline(0, color=INK, linewidth=0.7)
    for family, look in looks.items():
        dot_rows(axis, rows, "line", list(rows.line), "family", {family: look})
    for y, row in enumerate(rows.itertuples()):
        if row.p_holm < LEVEL:
            axis.text(0.97, y, "*", va="center", color=GREY, transform=axis.get_yaxis_transform())
    axis.set_title(f"{rows.regime.iloc[0]} (n = {rows.n.iloc[0]:,})")
    if rows.value.isna().all():
        say(axis, REASONS[rows.status.iloc[0]].partition(",")[0])
