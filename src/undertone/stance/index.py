"""The Stance Inference Complexity Index."""

import numpy as np

DIMENSIONS = (
    "visibility",
    "scope",
    "pragmatics",
    "knowledge",
    "context",
    "ambiguity",
    "polarity_gap",
)


def sici(d: np.ndarray, weights: tuple[float, ...] | None = None) -> np.ndarray:
    """Equation (1), from 0 to 1, for scores of shape (..., 7). NaN if any dimension is."""
    mean = d.mean(axis=-1) if weights is None else d @ weights / sum(weights)
    return np.asarray(0.65 * mean / 4 + 0.35 * d.max(axis=-1) / 4)
