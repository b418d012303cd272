"""The labels' quality, in words for a figure that rests on them."""

import pandas as pd

from undertone.threads.labelling.quality import SOURCE


def label_note(quality: pd.DataFrame, metric: str) -> str:
    """`quality` is one labeller's. Shift is derived from sentiment."""
    task = "sentiment" if metric.endswith("f1") else SOURCE
    row = quality[quality.task == task].iloc[0]
    auc = "" if pd.isna(row.value) else f" (AUC {row.value:.2f})"
    return f"labels {row.control}{auc}"
