"""The labels' quality, in words for a figure that rests on them."""

import pandas as pd

from undertone.threads.labelling.quality import SOURCE, first_controls


def label_note(quality: pd.DataFrame, metric: str) -> str:
    """`quality` is one labeller's. Shift is derived from sentiment."""
    task = "sentiment" if metric.endswith("f1") else SOURCE
    row = first_controls(quality).loc[task]
    auc = "" if pd.isna(row.value) else f" (AUC {row.value:.2f})"
    return f"{'your labels; any others' if row.given else 'labels'} {row.result}{auc}"
