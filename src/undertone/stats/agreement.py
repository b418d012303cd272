"""How far coders agree with each other, and whether a model agrees with them as well."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def krippendorff_alpha(
    labels: pd.DataFrame, is_rating: bool, weights: ArrayLike | None = None
) -> float:
    """Measure agreement beyond chance, from a column for each coder with NaN for no label.

    Ratings differ by their squared distance, and classes by 1. `weights` are how many items each
    row stands for. It is NaN if all labels are alike.
    """
    is_shared = labels.count(axis=1).to_numpy() > 1
    values = labels.to_numpy(float)[is_shared]
    each = np.ones(len(values)) if weights is None else np.asarray(weights)[is_shared]
    each, is_given = each * len(each) / (each.sum() or 1), ~np.isnan(values)
    counts = is_given.sum(axis=1)
    within = np.nansum(_distance(values[:, :, None], values[:, None], is_rating), axis=(1, 2))
    levels, codes = np.unique(values[is_given], return_inverse=True)
    totals = np.bincount(codes, each.repeat(counts))
    overall = totals @ _distance(levels[:, None], levels, is_rating) @ totals
    if not overall:
        return math.nan
    return float(1 - (totals.sum() - 1) * each @ (within / (counts - 1)) / overall)


def advantages(labels: pd.DataFrame, model: pd.Series, is_rating: bool) -> pd.DataFrame:
    """Say for each coder and item whether the model is nearer than that coder to the other coders.

    It is 1 if so, -1 if the coder is nearer, and NaN unless the model, that coder and another have
    labelled the item. This is the alternative annotator test of Calderon et al. (2025).
    """

    def of(coder: str) -> pd.Series:
        others = labels.drop(columns=coder).to_numpy(float)
        own, models = (
            pd.DataFrame(_distance(each.to_numpy(float)[:, None], others, is_rating)).mean(axis=1)
            for each in (labels[coder], model)
        )
        return pd.Series(np.sign((own - models).round(12).to_numpy()), labels.index)

    return pd.DataFrame({coder: of(coder) for coder in labels})


def _distance(first: np.ndarray, second: np.ndarray, is_rating: bool) -> np.ndarray:
    return np.asarray(np.square(first - second) if is_rating else np.abs(np.sign(first - second)))
