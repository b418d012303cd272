"""The figure of the three kinds of error in each regime."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.annotation.sici.rating import display_name
from undertone.papers.stance.analysis.errors import BOTH, ERRORS
from undertone.papers.stance.analysis.outcomes import REASONS
from undertone.papers.stance.analysis.regimes import REGIMES
from undertone.papers.stance.figures.grid import draw_grid
from undertone.report.style import BLUE, GREEN, INK, VERMILION, intervals, say
from undertone.status import Status

TABLE = replace(
    ERRORS,
    description="Each error's share of a regime's items, with 95% intervals over posts. False "
    "attribution gives a stance where there is none, false abstention gives none where there is "
    "one, and a flip gives the opposite one. The control is the dash: the share if the model's "
    "answers were shuffled among the items. It moves with the regime's gold labels alone.",
)
COLORS = {"false_attribution": VERMILION, "flip": BLUE, "false_abstention": GREEN}


def tabulate(errors: pd.DataFrame) -> pd.DataFrame:
    """Keep the three kinds of error, for each corpus by itself."""
    return errors[(errors.corpus != BOTH) & errors.measure.isin(list(COLORS))]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model and corpus."""
    items = table.groupby(["model", "corpus", "measure"]).n.transform("sum")
    return draw_grid(table.assign(items=items), _draw_panel, "share of items", legend=4, height=2.4)


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    for offset, (measure, color) in zip((-0.2, 0, 0.2), COLORS.items(), strict=True):
        shares, x = rows[rows.measure == measure], np.arange(len(REGIMES)) + offset
        axis.plot(x, shares.chance, "_", color=INK, markersize=13, label="by chance")
        intervals(axis, x, shares, color, display_name(measure))
    ticks = [
        f"{row.regime}\n(n = {row.n:,})" for row in rows.drop_duplicates("regime").itertuples()
    ]
    axis.set(xticks=range(len(REGIMES)), xticklabels=ticks, xlim=(-0.5, len(REGIMES) - 0.5))
    axis.grid(axis="x", visible=False)
    if (rows.status != Status.OK).all():
        say(axis, REASONS[rows.status.iloc[0]])
