"""Fits the light rater to model-labelled training tweets."""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from undertone.annotation.sici.light_rater import (
    LEARNED,
    LightRater,
    asked_of,
    light_features,
    questions_checksum,
)
from undertone.annotation.sici.rating import ask_dimensions
from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.interface import LanguageModel
from undertone.papers.stance.items import match_scores
from undertone.resources import PACKAGE

SCORES = "papers/stance/light_training_scores.csv"
MIN_ITEMS = 200
PENALTIES = np.logspace(0, 4, 9)
DIGITS = 4


def training_scores(items: pd.DataFrame) -> pd.DataFrame:
    """Look up the seven scores of the items that are in the light rater's training set."""
    return match_scores(items, pd.read_csv(PACKAGE / SCORES))


def fit_light_rater(model: LanguageModel, items: pd.DataFrame, scores: pd.DataFrame) -> LightRater:
    """Fit a ridge regression to the scores of each dimension, and calibrate its levels.

    The model's answers are among the features. The calibration keeps a dimension's order, and gives
    each level its share of the given scores.
    """
    scored = items[["item_id", "target", "text"]].merge(scores)
    features = light_features(scored, ask_dimensions(model, scored, asked_of(model.spec))).dropna()
    if len(features) < MIN_ITEMS:
        raise InputError(
            f"Fitting a light rater takes {MIN_ITEMS} scored tweets, and there are "
            f"{len(features)}. They are in SemEval-2016's real training set: give preset=laptop."
        )
    weights, edges = {}, {}
    for name in DIMENSIONS:
        levels = scored[name][features.index].to_numpy(int)
        fitted = _ridge(features, levels) if name in LEARNED else pd.Series({f"{name}_answer": 1.0})
        shares = np.cumsum([0, *np.bincount(levels, minlength=5)]) / len(levels)
        sums = features[fitted.index] @ fitted
        weights[name] = {str(feature): float(weight) for feature, weight in fitted.items()}
        edges[name] = np.quantile(sums, shares).round(DIGITS).tolist()
    return LightRater(model.spec.id, questions_checksum(model.spec), weights, edges)


def _ridge(features: pd.DataFrame, levels: np.ndarray) -> pd.Series:
    """Find the weights of the unscaled features, with the penalty chosen by leave-one-out."""
    scaler = StandardScaler().fit(features)
    ridge = RidgeCV(PENALTIES).fit(scaler.transform(features), levels)
    return pd.Series(ridge.coef_ / scaler.scale_, features.columns).round(DIGITS)
