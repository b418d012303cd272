"""The difference of the class means, which contrastive activation addition also uses."""

import numpy as np


def method(activations: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Subtract the low class's mean from the high class's.

    Args:
        activations: (items, width), or (items, layers, width) to do all layers at once.
        labels: (items,), true for the high class.

    Returns:
        (width,), or (layers, width).
    """
    return np.tensordot(item_weights(labels), activations, axes=1)


def item_weights(labels: np.ndarray) -> np.ndarray:
    """Return the weights under which a sum of items is the mean difference for `labels`."""
    return np.asarray(np.where(labels, 1 / labels.sum(), -1 / (~labels).sum()))
