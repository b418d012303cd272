"""The figure of which labels a model gives as items get harder."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.stance.analysis.outcomes import zero_shot_groups
from undertone.papers.stance.figures.grid import SICI_AXIS, draw_grid, sici_bins
from undertone.papers.stance.items import LABELS
from undertone.report.style import BLUE, GREEN, VERMILION
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Table
from undertone.stats.bootstrap import Bootstrap

TABLE = Table(
    "The share of each predicted label in bins of SICI, with 95% bands over posts. The control is "
    "the gold share in the same bin, dashed: a solid line above the dashed one of its colour is "
    "a label that the model over-predicts there. Unreadable replies belong to no label.",
    key=("model", "corpus", "label", "sici"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "items": INTEGER,
        "label": TEXT,
        "sici": NUMBER,
        **ESTIMATE,
        "gold_share": NUMBER,
    },
)
LOOKS = {"favor": (BLUE, "o"), "against": (VERMILION, "s"), "none": (GREEN, "^")}


def tabulate(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Compute each label's share of the predictions, in bins of SICI."""
    table = [
        {
            **panel,
            "items": rows.sici.count(),
            "label": label,
            "sici": group.sici.mean(),
            **bootstrap.mean(group.predicted == label, group.post_id)._asdict(),
            "gold_share": (group.gold == label).mean(),
        }
        for panel, rows in zero_shot_groups(outcomes)
        for group in sici_bins(rows)
        for label in LABELS
    ]
    return pd.DataFrame(table, columns=list(TABLE.columns))


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model and corpus."""
    return draw_grid(table, _draw_panel, "share of items", legend=3)


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    axis.set(**SICI_AXIS)
    for label, (color, marker) in LOOKS.items():
        share = rows[rows.label == label]
        axis.fill_between(share.sici, share.ci_low, share.ci_high, color=color, alpha=0.12, lw=0)
        axis.plot(share.sici, share.value, f"{marker}-", color=color, label=f"{label}, predicted")
        axis.plot(share.sici, share.gold_share, "--", color=color, lw=1, label=f"{label}, gold")
