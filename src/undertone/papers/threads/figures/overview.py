"""threads_overview: each move's effect, in one panel for the report's first screen."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.figures import effects
from undertone.questions.moves.estimators import NEGATIVE_CONTROL
from undertone.report.style import BLUE, GREY, INK, Look, dot_rows, legend_below, say, small_panel
from undertone.report.verdict import Control

TABLE = replace(
    effects.TABLE,
    description="A move cannot change earlier posts, so a blue point shows an effect only as far "
    "as it lies beyond the grey one. A star marks labels that did not pass their control. Bars are "
    "95% intervals.",
)
LOOKS = {
    "aipw": Look("later replies", BLUE),
    NEGATIVE_CONTROL: Look("earlier posts (should be 0)", GREY, "X"),
}


def tabulate(rows: pd.DataFrame) -> pd.DataFrame:
    """Pick the doubly robust estimates, with their negative control."""
    return rows[rows.estimator.isin(list(LOOKS)) & (rows.k == rows.k.max())]


def starred(table: pd.DataFrame) -> pd.Series:
    """Name each row's tag, with a star if its labels did not pass their control."""
    trusted = table.line.str.endswith(f"{Control.PASSED})") | (table.line == table.tag)
    return table.tag.where(trusted, table.tag + "*")


def draw(table: pd.DataFrame) -> Figure:
    """Draw the tags in the order of their effects."""
    figure, axis = small_panel()
    rows = table.assign(value=table.ate, line=starred(table))
    order = rows[rows.estimator == "aipw"].sort_values("ate", ascending=False).line
    axis.axvline(0, color=INK, linewidth=0.7)
    dot_rows(axis, rows, "line", list(order), "estimator", LOOKS, step=0.35)
    axis.set_xlabel("difference in the share that is negative")
    if rows.value.isna().all():
        say(axis, "There are too few threads.")
    legend_below(figure, columns=2)
    return figure
