"""The labels' quality, in words for a figure that rests on them."""

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.analysis.metrics import BY_REFERENCE
from undertone.papers.threads.labelling.quality import SOURCE, primary_controls
from undertone.report.style import panels, say


def label_note(quality: pd.DataFrame, metric: str) -> str:
    """Say how the labels behind a metric did in their control.

    Args:
        quality: One labeller's rows of `QUALITY`.
        metric: The metric. Shift is derived from sentiment, and has no control of its own.

    Returns:
        A few words for a panel's title, such as "labels passed (AUC 0.80)".
    """
    if metric.startswith(BY_REFERENCE):
        return "by the reference set"
    if metric == "shift_f1":
        return "labels derived, not checked"
    task = "sentiment" if metric.endswith("f1") else SOURCE
    row = primary_controls(quality).loc[task]
    auc = "" if pd.isna(row.value) else f" (AUC {row.value:.2f})"
    return f"{'your labels; any others' if row.by_user else 'labels'} {row.result}{auc}"


def only_saying(reason: str) -> Figure:
    """Return a figure that holds only the `reason` why there is nothing to draw."""
    figure, axes = panels(1, 1, height=1)
    axes[0, 0].set_axis_off()
    say(axes[0, 0], reason)
    return figure
