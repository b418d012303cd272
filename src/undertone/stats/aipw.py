"""The cross-fitted doubly robust (AIPW) estimate of a treatment's average effect."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale

CLIP = 0.02  # propensities are kept this far from 0 and 1
MIN_PER_ARM = 10  # in each training part


@dataclass(frozen=True)
class Aipw:
    """A doubly robust estimate, with its overlap diagnostics.

    Attributes:
        scores: One for each unit. Their mean is the estimate of the average treatment effect.
        clipped: The share of units whose propensity was clipped, as they lie outside the overlap.
        effective_treated: Kish's effective sample size of the weighted treated units.
    """

    scores: np.ndarray
    clipped: float
    effective_treated: float


def aipw(
    covariates: np.ndarray, treated: np.ndarray, outcome: np.ndarray, folds: np.ndarray
) -> Aipw | None:
    """Estimate an average treatment effect by augmented inverse propensity weighting.

    The estimate is consistent if either the logistic propensity model or the linear outcome model
    is right.

    Args:
        covariates: Shape (units, features).
        treated: Whether each unit was treated.
        outcome: Each unit's outcome.
        folds: Each unit's fold. Its score comes from models that were fitted to the other folds.

    Returns:
        The estimate, or None if a training part has fewer than ten treated or untreated units.
    """
    sizes = [((treated == arm) & (folds != fold)).sum() for arm in (0, 1) for fold in set(folds)]
    if min(sizes, default=0) < MIN_PER_ARM:
        return None
    x = scale(covariates)
    propensity, without, given = np.empty((3, len(x)))
    for fold in np.unique(folds):
        held = folds == fold
        selection = LogisticRegression(max_iter=1000).fit(x[~held], treated[~held])
        propensity[held] = selection.predict_proba(x[held])[:, 1]
        for expected, arm in [(given, ~held & treated), (without, ~held & ~treated)]:
            expected[held] = Ridge().fit(x[arm], outcome[arm]).predict(x[held])
    kept = propensity.clip(CLIP, 1 - CLIP)
    correction = np.where(treated, (outcome - given) / kept, -(outcome - without) / (1 - kept))
    weights = 1 / kept[treated]
    effective = float(weights.sum() ** 2 / (weights**2).sum())
    return Aipw(given - without + correction, float((kept != propensity).mean()), effective)
