"""The weights of a logistic regression from activations to labels."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def method(activations: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fit an L2-penalised logistic regression, in which both classes have the same total weight.

    Args:
        activations: (items, width).
        labels: (items,), true for the high class.

    Returns:
        The regression's weights, (width,).
    """
    centred = activations - activations.mean(axis=0)
    # One scale for all dimensions: the penalty is then alike at every layer, and angles are kept.
    scaled = centred / (centred.std() or 1)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000).fit(scaled, labels)
    return np.asarray(regression.coef_[0])
