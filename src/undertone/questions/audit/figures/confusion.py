"""stance_confusion: which label each of the user's systems gives for each gold label."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.audit.scores import CONFUSION
from undertone.report.style import INK, panels

TABLE = replace(
    CONFUSION,
    description="The share of each gold label's items that got each label, with their number. A "
    "good system is dark on the diagonal. A dark cell elsewhere is a mistake that it makes again "
    "and again.",
)
PER_ROW = 3


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each system."""
    systems = table.system.nunique()
    figure, axes = panels(math.ceil(systems / PER_ROW), min(systems, PER_ROW), 2.3, share_y=False)
    for axis, (system, rows) in zip(axes.flat, table.groupby("system", sort=False), strict=False):
        counts = rows.pivot(index="gold", columns="predicted", values="n")
        counts = counts.reindex(columns=rows.predicted.unique())
        shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in zip(np.ndindex(shares.shape), shares.flat, strict=True):
            text, color = (
                f"{share:.0%}\n{counts.iat[row, column]:,}",
                "white" if share > 0.55 else INK,
            )
            axis.text(column, row, text, ha="center", va="center", color=color)
        axis.set_xticks(range(counts.shape[1]), counts.columns)
        axis.set_yticks(range(counts.shape[0]), counts.index)
        axis.set(title=system, xlabel="predicted label", ylabel="gold label")
        axis.grid(visible=False)
    for axis in axes.flat[systems:]:
        axis.remove()
    return figure
