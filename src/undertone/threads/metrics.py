"""Test scores of the trained models, and of rules that need no training."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from undertone.stats.classification import macro_f1
from undertone.threads.scheme import SENTIMENTS, SHIFTS
from undertone.threads.splits import posts_of

CLASSES = {"sentiment": SENTIMENTS, "shift": SHIFTS}
# With one ancestor, attribution cannot be wrong.
LEAST_DEPTH = {"all": 0, "deep": 2}


def score_models(
    predictions: pd.DataFrame,
    posts: pd.DataFrame,
    labels: pd.DataFrame,
    splits: pd.DataFrame,
    window: int,
) -> pd.DataFrame:
    labelled = posts.merge(labels, on="post_id")
    table = []
    for setting, runs in predictions.groupby("setting", sort=False):
        train, test = (posts_of(labelled, splits, setting, part) for part in ("train", "test"))
        answers = [
            (model, seed, _with_rank_scores(rows.set_index("post_id").loc[test.post_id]))
            for (model, seed), rows in runs.groupby(["model", "seed"], sort=False)
        ]
        answers += [(name, None, rows) for name, rows in _trivial(train, test, window).items()]
        for model, seed, rows in answers:
            run = {"model": model, "setting": setting, "seed": seed}
            table += [run | score for score in _scores(test, rows.reset_index(drop=True))]
    return pd.DataFrame(table)


def _with_rank_scores(rows: pd.DataFrame) -> pd.DataFrame:
    if rows.source_rank.isna().all():  # the model does not attribute
        return rows
    rank = rows.source_rank.astype(float)
    return rows.assign(top1=(rank == 1).astype(float), mrr=1 / rank)


def _trivial(train: pd.DataFrame, test: pd.DataFrame, window: int) -> dict[str, pd.DataFrame]:
    """`always_root` ranks candidates from the farthest. `random` has its expected scores."""
    candidates = test.depth.clip(1, window).to_numpy()
    harmonic = np.cumsum(1 / np.arange(1, window + 1))[candidates - 1]
    most_common = {task: train[task].mode().get(0) for task in CLASSES}
    from_root = candidates + 1 - test.source_hops
    return {
        "majority": pd.DataFrame(most_common, index=test.index),
        "always_parent": _with_rank_scores(pd.DataFrame({"source_rank": test.source_hops})),
        "always_root": _with_rank_scores(pd.DataFrame({"source_rank": from_root})),
        "random": pd.DataFrame({"top1": 1 / candidates, "mrr": harmonic / candidates}),
    }


def _scores(test: pd.DataFrame, answers: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for subset, least_depth in LEAST_DEPTH.items():
        for column in answers.columns.intersection([*CLASSES, "top1", "mrr"]):
            labelled = test[column if column in CLASSES else "source_hops"].notna()
            rows = labelled & (test.depth >= least_depth)
            if column in CLASSES:
                value = macro_f1(test[column][rows], answers[column][rows], CLASSES[column])
                yield {"subset": subset, "metric": f"{column}_f1", "value": value, "n": rows.sum()}
            else:
                value = answers[column][rows].mean()
                yield {"subset": subset, "metric": column, "value": value, "n": rows.sum()}
