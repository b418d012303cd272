"""Evaluates the classifier on the test seekers."""

from functools import partial

import pandas as pd

from undertone.papers.empathy.facets import FACETS
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.classification import macro_f1

level_f1 = partial(macro_f1, labels=[0, 1, 2])


def held_out_metrics(
    predictions: pd.DataFrame,
    history: pd.DataFrame,
    splits: pd.DataFrame,
    items: pd.DataFrame,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Measure each facet's macro-F1, beside that of the training set's majority class.

    Args:
        predictions: The rows of `PREDICTIONS`.
        history: The rows of `HISTORY`.
        splits: The rows of `SPLITS`.
        items: The probes' items, to count those that the classifier was trained on.
        bootstrap: Resamples the seekers.

    Returns:
        The rows of `METRICS`.
    """
    training, rows = splits[splits.split == "train"], []
    for facet, test in predictions.groupby("facet", sort=False):
        f1 = bootstrap.statistic(level_f1, test.level, test.predicted, clusters=test.seeker_id)
        majority = training[FACETS[facet]].mode().iloc[0]
        probed = items.item_id[items.facet == facet]
        rows.append(
            {
                "facet": facet,
                "n": len(test),
                "macro_f1": f1.value,
                "ci_low": f1.ci_low,
                "ci_high": f1.ci_high,
                "majority_macro_f1": level_f1(test.level, [majority] * len(test)),
                "validation_macro_f1": history.validation_macro_f1[history.facet == facet].max(),
                "probe_items": len(probed),
                "probe_items_in_training": probed.isin(training.row).sum(),
            }
        )
    return pd.DataFrame(rows)
