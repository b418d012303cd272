"""The Stance Inference Complexity Index (SICI): its seven dimensions and its formula."""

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
MEASURES = ("sici", *DIMENSIONS)


def sici_of_scores(scores: np.ndarray, weights: tuple[float, ...] | None = None) -> np.ndarray:
    """Combine the seven scores into the index, by the paper's equation (1).

    Args:
        scores: Shape (..., 7), in the order of `DIMENSIONS`, each from 0 to 4.
        weights: Each dimension's weight in the mean. By default they are equal.

    Returns:
        The index, from 0 to 1, in the shape (...). It is NaN where any score is.
    """
    mean = scores.mean(axis=-1) if weights is None else scores @ weights / sum(weights)
    return np.asarray(0.65 * mean / 4 + 0.35 * scores.max(axis=-1) / 4)
