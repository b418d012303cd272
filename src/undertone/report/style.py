"""One look for every figure."""

from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
GREY, INK = "#8A8A8A", "#222222"
SAMPLE_NOTICE = "SAMPLE DATA, model-written: this shows that the workflow runs, and is no finding"
WIDTH_INCHES = 8.0


def panels(
    rows: int, columns: int, height: float = 2.9, share_y: bool = True
) -> tuple[Figure, np.ndarray]:
    """A figure of the common width, with a (rows, columns) array of axes."""
    figure = Figure(figsize=(WIDTH_INCHES, 0.7 + height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, sharey=share_y)


def intervals(
    axis: Axes,
    x: pd.Series | np.ndarray,
    rows: pd.DataFrame,
    color: str,
    label: str,
    line: str = "",
) -> None:
    """Plot the `value` of `rows`, with a bar from `ci_low` to `ci_high`."""
    axis.vlines(x, rows.ci_low, rows.ci_high, color=color, linewidth=1.2)
    axis.plot(x, rows.value, f"o{line}", color=color, label=label)


def legend_below(figure: Figure, columns: int) -> None:
    """One legend for all panels, with each label once."""
    entries: dict[str, Artist] = {}
    for axis in figure.axes:
        handles, labels = axis.get_legend_handles_labels()
        entries |= zip(labels, handles, strict=True)
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def save_figure(draw: Callable[[], Figure], png: Path, pdf: Path, sample_data: bool) -> None:
    """Draw in the common style, and mark a figure of sample data on its face."""
    with matplotlib.rc_context(
        {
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
    ):
        figure = draw()
        if sample_data:
            figure.suptitle(SAMPLE_NOTICE, color=VERMILION, fontsize=9, fontweight="bold")
        figure.savefig(png, dpi=170)
        figure.savefig(pdf, metadata={"CreationDate": None})
