"""The first principal component of the differences between high and low activations."""

import numpy as np
from scipy.linalg import svd


def method(activations: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Find the axis along which high items differ most from low ones.

    Every high item is compared with every low one, so the texts need not be paired, and the classes
    may differ in size. The differences are not centred, as that would remove the concept. Where the
    texts vary more within a class than between the classes, this finds that variation instead.

    Args:
        activations: (items, width).
        labels: (items,), true for the high class.

    Returns:
        (width,), with an arbitrary sign.
    """
    classes = activations[labels], activations[~labels]
    # These rows have the second moments of all the differences, which are too many to list.
    within = [(rows - rows.mean(axis=0)) / np.sqrt(len(rows)) for rows in classes]
    between = classes[0].mean(axis=0) - classes[1].mean(axis=0)
    # The default driver may not converge where rows repeat, as they do in a bootstrap resample.
    _, _, axes = svd(np.vstack([*within, between]), full_matrices=False, lapack_driver="gesvd")
    return np.asarray(axes[0])
