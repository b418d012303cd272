"""Predicts people's label of every unit, from those that they labelled."""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import RidgeCV

PENALTIES = np.logspace(0, 5, 11)


def cross_fitted(
    true: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray | float = 1.0,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Predict by a ridge regression, in which each labelled unit is a fold of its own.

    No unit's prediction rests on its own label, so its error is a fair sample of the others'.

    Args:
        true: The labels of `rows`, or a column of them for each of several targets.
        features: (units, any number).
        rows: The positions of the labelled units.
        scales: How large each standardised feature's slope is expected to be, beside the others'.
        weights: How much each labelled unit counts in the fit.
    """
    seen = features[rows].astype(float)
    spread = seen.std(axis=0)
    factors = scales / np.where(spread > 1e-9, spread, np.inf)
    # With a score to choose by, RidgeCV keeps each unit's prediction and not its squared error.
    ridge = RidgeCV(PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        ridge.fit(seen * factors, true, None if weights is None else weights / weights.mean())
    slopes = (ridge.coef_ * factors).T.astype(features.dtype)
    predicted = (features @ slopes + ridge.intercept_).reshape(-1, *true.shape[1:])
    predicted[rows] = ridge.cv_results_[..., ridge.alpha_ == PENALTIES].reshape(true.shape)
    return np.asarray(predicted, float)
