"""The figure of how SICI is spread over the items, for a table that has no gold labels."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.stance.figures.grid import SICI_AXIS
from undertone.report.style import BLUE, small_panel
from undertone.schema import INTEGER, NUMBER, Table

TABLE = Table(
    "How many items have a SICI in each tenth of its range. An item without one is left out.",
    key=("sici_from",),
    columns={"sici_from": NUMBER, "items": INTEGER},
)
BINS = 10


def tabulate(ratings: pd.DataFrame) -> pd.DataFrame:
    """Count one rater's SICI in each tenth of its range."""
    counts, edges = np.histogram(ratings.sici.dropna(), BINS, (0, 1))
    return pd.DataFrame({"sici_from": edges[:-1], "items": counts})


def draw(table: pd.DataFrame) -> Figure:
    """Draw the histogram."""
    figure, axis = small_panel()
    axis.bar(table.sici_from, table["items"], 1 / BINS, align="edge", color=BLUE, edgecolor="white")
    axis.set(xlabel=SICI_AXIS["xlabel"], ylabel="items", xlim=(0, 1))
    axis.locator_params(axis="y", integer=True)
    return figure
