"""measure_estimates: each term by the model's labels, corrected, and by people's labels alone."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.measure.estimates import CORRECTED, ESTIMATES, HUMAN_ONLY, MODEL_LABELS
from undertone.report.findings import estimate
from undertone.report.rendering import cell
from undertone.report.style import BLUE, GREY, INK, ORANGE, Look, dot_rows, legend_below, panels

CAPTION = (
    "Each term by the model's labels, corrected with people's labels of a random sample, and by "
    "those alone, with 95% intervals."
)
TABLE = replace(
    ESTIMATES,
    description=f"{CAPTION} Report the corrected one. The model's own interval knows nothing of "
    "its errors. Each term has a scale of its own.",
)
LOOKS = {
    MODEL_LABELS: Look("by the model's labels", GREY, "X"),
    CORRECTED: Look("corrected", BLUE),
    HUMAN_ONLY: Look("by people's labels alone", ORANGE, "s"),
}


def side_by_side(estimates: pd.DataFrame) -> pd.DataFrame:
    """Lay the estimates out for print, with a row for each term and a column for each estimator."""
    # A term's row has one number of decimals, with a fourth if any of its numbers is small.
    sizes = estimates[["value", "ci_low", "ci_high"]].abs()
    small = set(estimates.term[((sizes > 0) & (sizes < 0.01)).any(axis=1)])
    cells = [
        cell(None) if pd.isna(row.value) else estimate(row, "z.4f" if row.term in small else "z.3f")
        for row in estimates.itertuples()
    ]
    wide = estimates.assign(cell=cells).pivot(index="term", columns="estimator", values="cell")
    return wide.loc[estimates.term.unique(), estimates.estimator.unique()].reset_index()


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each term."""
    figure, axes = panels(table.term.nunique(), 1, height=0.85, share_y=False)
    for axis, (term, rows) in zip(axes.flat, table.groupby("term", sort=False), strict=True):
        dot_rows(axis, rows, "term", [term], "estimator", LOOKS)
        axis.axvline(0, color=INK, linewidth=0.7)
    legend_below(figure, columns=3)
    return figure
