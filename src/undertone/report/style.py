"""One look for every figure."""

import logging
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text

from undertone.report.fonts import fallback_families
from undertone.report.verdict import CHANCE_AUC, CONTROL_AUC, Control

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, GREY, INK = "#CC79A7", "#8A8A8A", "#222222"
WIDTH_INCHES, SMALL_INCHES = 8.0, 4.6
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ECECEC",
    "legend.frameon": False,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
    "text.parse_math": False,  # a $ in a name stays a $
}
NO_FONT = (
    "%s shows boxes, as no installed font has the characters %s. Install one that does, such as "
    "Noto Sans CJK for Chinese, Japanese and Korean, and then run: undertone --redraw %s"
)

log = logging.getLogger(__name__)


def panels(
    rows: int, columns: int, height: float = 2.9, share_y: bool | Literal["row"] = True
) -> tuple[Figure, np.ndarray]:
    """Start a figure of the common width, with a 2-D array of axes. A row's height is in inches."""
    figure = Figure(figsize=(WIDTH_INCHES, 0.7 + height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, sharey=share_y)


def small_panel() -> tuple[Figure, Axes]:
    """Return a figure that can be read in a third of a screen's width, with its one panel."""
    figure = Figure(figsize=(SMALL_INCHES, 2.7), layout="constrained")
    return figure, figure.subplots()


def intervals(
    axis: Axes,
    x: pd.Series | np.ndarray,
    rows: pd.DataFrame,
    color: str,
    label: str,
    line: str = "",
) -> None:
    """Plot rows of `value`, `ci_low` and `ci_high` as points with vertical bars."""
    axis.vlines(x, rows.ci_low, rows.ci_high, color=color, linewidth=1.2)
    axis.plot(x, rows.value, f"o{line}", color=color, label=label)


class Look(NamedTuple):
    """How a series is named and drawn."""

    label: str
    color: str
    marker: str = "o"


def looks_of(names: Iterable[str]) -> dict[str, Look]:
    """Return a colour and a marker for each of the distinct `names`, such as a user's systems."""
    styles = zip(cycle([BLUE, ORANGE, GREEN, VERMILION, GREY]), cycle("osD^"), strict=False)
    return {
        name: Look(name, *style) for name, style in zip(dict.fromkeys(names), styles, strict=False)
    }


def dot_rows(
    axis: Axes,
    rows: pd.DataFrame,
    by: str,
    order: Sequence[str],
    series: str,
    looks: Mapping[str, Look],
    step: float = 0.22,
) -> None:
    """Plot estimates as a forest plot: a line for each category, with an interval for each series.

    Args:
        axis: The panel.
        rows: The estimates, with `value`, `ci_low` and `ci_high`.
        by: The column that names a row's category.
        order: The categories, from the top.
        series: The column that names a row's series.
        looks: How to draw each series. Others are left out.
        step: The most that two series lie apart, as a share of a line's height.
    """
    step = min(step, 0.8 / len(looks))
    for number, (name, look) in enumerate(looks.items()):
        points = rows[rows[series] == name].dropna(subset="value")
        y = points[by].map(list(order).index).astype(float) + step * (number - (len(looks) - 1) / 2)
        if len(points):
            axis.hlines(y, points.ci_low, points.ci_high, color=look.color, linewidth=1.2)
            axis.plot(points.value, y, look.marker, color=look.color, label=look.label)
    axis.set(yticks=range(len(order)), yticklabels=order, ylim=(len(order) - 0.5, -0.5))
    axis.grid(axis="y", visible=False)
    for line in range(1, len(order), 2):
        axis.axhspan(line - 0.5, line + 0.5, color="#F5F5F5", zorder=0)


def draw_controls(axis: Axes, rows: pd.DataFrame) -> None:
    """Plot positive controls, with the two lines that a control must clear.

    Each row has its name in `line`, its AUC with an interval, `n` and `result`.
    """
    looks = {
        Control.PASSED.value: Look("passed", BLUE),
        Control.FAILED.value: Look("failed", VERMILION, "X"),
    }
    order = list(rows.line)
    axis.axvline(CHANCE_AUC, color=INK, linewidth=0.7)
    axis.axvline(CONTROL_AUC, color=INK, linewidth=0.7, linestyle="--")
    for result, look in looks.items():
        dot_rows(axis, rows, "line", order, "result", {result: look})
    for y, row in enumerate(rows.itertuples()):
        note = f"n = {row.n:,}" + ("" if row.result in looks else f", {row.result}")
        axis.text(0.01, y - 0.27, note, va="center", color=GREY, fontsize=7)
    axis.set(xlim=(0, 1.03), xlabel="AUC")


def say(axis: Axes, reason: str) -> None:
    """Write in the middle of `axis` the `reason` why that panel is empty."""
    text = reason.replace(", or ", ",\nor ", 1)
    axis.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axis.transAxes)


def distrust(axis: Axes) -> None:
    """Shade the panel `axis`, whose instrument did not pass a control."""
    axis.set_facecolor("#FBEFE6")


def legend_below(figure: Figure | SubFigure, columns: int) -> None:
    """Put one legend of so many `columns` below all panels of `figure`, with each label once."""
    entries: dict[str, Artist] = {}
    for axis in figure.axes:
        handles, labels = axis.get_legend_handles_labels()
        entries |= zip(labels, handles, strict=True)
    place: Any = {"loc": "outside lower center", "columnspacing": 1.2, "handletextpad": 0.4}
    figure.legend(list(entries.values()), list(entries), ncols=columns, **place)


def save_figure(draw: Callable[[], Figure], png: Path, pdf: Path, notice: str | None) -> None:
    """Draw a figure in the common style, with any notice across its top, and save it.

    A character that the default font lacks is drawn with another installed font. If none has it,
    one warning is logged.
    """
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        figure = draw()
        families, missing = fallback_families(text.get_text() for text in figure.findobj(Text))
        if families:
            # A text keeps the fonts that it was made with, so the figure is made again.
            matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], *families]
            figure = draw()
        if missing:
            warnings.filterwarnings("ignore", "Glyph .* missing from")  # one for each character
            log.warning(NO_FONT, png, "".join(sorted(missing)[:20]), png.with_suffix(".parquet"))
        if notice:
            notice = notice.partition(":")[0] if figure.get_figwidth() < WIDTH_INCHES else notice
            figure.suptitle(notice, color=VERMILION, fontsize=9, fontweight="bold")
        figure.savefig(png, dpi=170)
        figure.set_layout_engine("none")  # the PDF keeps the layout that has just been computed
        figure.savefig(pdf, metadata={"CreationDate": None})
