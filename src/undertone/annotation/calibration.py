"""From a labeller's confidences to yes-or-no labels: calibration, thresholds and abstention."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from undertone.stats.calibration import Platt, best_threshold, fit_platt
from undertone.status import Status

MIN_PER_CLASS = 5


class Calibration(NamedTuple):
    """One label's Platt scaling and threshold. The last four are NaN unless `status` is `ok`.

    Attributes:
        n: The number of examples that it was fitted on.
        n_positive: How many of them have the label.
        status: `too_few` if a class has under `MIN_PER_CLASS` examples, and `constant` if all have
            the same confidence.
        slope: The weight of the confidence's logit.
        intercept: The scaling's intercept.
        threshold: The least calibrated probability that counts as a yes.
        f1: That threshold's F1 on the same examples, which flatters it.
    """

    n: int
    n_positive: int
    status: Status
    slope: float = math.nan
    intercept: float = math.nan
    threshold: float = math.nan
    f1: float = math.nan


def fit_calibration(confidence: ArrayLike, positive: ArrayLike, *, coverage: float) -> Calibration:
    """Calibrate one label's confidences, and choose the threshold with the best F1.

    Args:
        confidence: The labeller's confidence, from 0 to 1, for examples that it was not fitted on.
        positive: Whether each of them has the label.
        coverage: The threshold may flag at most this many times as many examples as have the
            label. Without a limit, a weak labeller's best F1 comes from flagging nearly all.

    Returns:
        The scaling and the threshold, or the reason why there are none.
    """
    scores, flags = np.asarray(confidence, float), np.asarray(positive, bool)
    sizes = len(flags), int(flags.sum())
    if min(flags.sum(), (~flags).sum()) < MIN_PER_CLASS:
        return Calibration(*sizes, Status.TOO_FEW)
    if len(np.unique(scores)) < 2:
        return Calibration(*sizes, Status.CONSTANT)
    platt = fit_platt(scores, flags)
    threshold, f1 = best_threshold(platt(scores), flags, coverage * flags.mean())
    return Calibration(*sizes, Status.OK, platt.slope, platt.intercept, threshold, f1)


def apply_calibration(
    confidences: pd.DataFrame, calibrations: pd.DataFrame, *, on: Sequence[str]
) -> pd.DataFrame:
    """Give each row with a `confidence` its `probability` and its label's `threshold`.

    `calibrations` has the fields of `Calibration` for each label, which the columns `on` name in
    both tables. A label that could not be calibrated is left out, and a null stays null.
    """
    fitted = calibrations[calibrations.status == Status.OK]
    rows = confidences.merge(fitted[[*on, "slope", "intercept", "threshold"]], on=list(on))
    platt = Platt(rows.slope.to_numpy(), rows.intercept.to_numpy())
    return rows.assign(probability=platt(rows.confidence.to_numpy(float)))


def apply_thresholds(
    probability: pd.DataFrame, threshold: pd.DataFrame | pd.Series, *, abstention: float = 0.0
) -> pd.DataFrame:
    """Decide which labels each text has, from probabilities in the shape (texts, labels).

    There is a threshold for each label, or for each cell. A flag is null where its probability is,
    and for a whole text if none of its probabilities reaches `abstention`.
    """
    flags = probability.ge(threshold).astype("boolean").mask(probability.isna())
    return flags.where(probability.max(axis=1) >= abstention, axis=0)
