"""audit_confusion: which label each of the user's systems gives for each gold label."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.audit.scores import CONFUSION
from undertone.report.style import INK, panels

MOST_LABELS, MOST_SYSTEMS = 12, 9
OTHERS = "(all others)"
TABLE = replace(
    CONFUSION,
    description="The share of each gold label's items that got each label, with their number. A "
    "good system is dark on the diagonal. A dark cell elsewhere is a mistake that it makes again "
    f"and again. It shows up to {MOST_LABELS} labels, and the {MOST_SYSTEMS} best systems.",
)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each system."""
    table = _shown(table)
    systems, labels = table.system.nunique(), table.predicted.nunique()
    across = min(systems, 3 if labels <= 4 else 2 if labels <= 6 else 1)
    figure, axes = panels(
        math.ceil(systems / across), across, max(2.3, 0.5 * labels), share_y=False
    )
    for axis, (system, rows) in zip(axes.flat, table.groupby("system", sort=False), strict=False):
        counts = rows.pivot(index="gold", columns="predicted", values="n")
        counts = counts.reindex(index=rows.gold.unique(), columns=rows.predicted.unique())
        shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in zip(np.ndindex(shares.shape), shares.flat, strict=True):
            text, color = (
                f"{share:.0%}\n{counts.iat[row, column]:,}",
                "white" if share > 0.55 else INK,
            )
            axis.text(column, row, text, ha="center", va="center", color=color)
        is_crowded = counts.columns.str.len().max() > 7
        turned: Any = {"rotation": 35, "ha": "right"} if is_crowded else {}
        axis.set_xticks(range(counts.shape[1]), counts.columns.str[:30], **turned)
        axis.set_yticks(range(counts.shape[0]), counts.index.str[:30])
        axis.set(title=system, xlabel="predicted label", ylabel="gold label")
        axis.grid(visible=False)
    for axis in axes.flat[systems:]:
        axis.remove()
    return figure


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the most accurate systems, and merge all but the most frequent labels."""
    right = (table.n * (table.gold == table.predicted)).groupby(table.system).sum()
    best = (right / table.groupby("system").n.sum()).nlargest(MOST_SYSTEMS).index
    table = table[table.system.isin(best)]
    if table.gold.nunique() <= MOST_LABELS:
        return table
    kept = table.groupby("gold").n.sum().nlargest(MOST_LABELS - 1).index
    sides = {
        side: table[side].where(table[side].isin(kept), OTHERS) for side in ("gold", "predicted")
    }
    return table.assign(**sides).groupby(["system", *sides], as_index=False).n.sum()
