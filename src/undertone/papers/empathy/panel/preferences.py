"""Estimates what the panel preferred, and how far its members agree."""

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP
from undertone.report.verdict import Control, control_result
from undertone.stats.association import ordinal_alpha
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_seeds


def preferences(answers: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Estimate how often the panel chose the high reply.

    A calibration pair counts on the question that it was written for, and a steered one on both.

    Args:
        answers: The rows of `ANSWERS`.
        bootstrap: Resamples the pairs.

    Returns:
        The rows of `PREFERENCES`.
    """
    counted = answers[(answers.pairs == "steered") | (answers.facet == answers.question)]
    rows = []
    for (model, pairs, facet), group in counted.groupby(["model", "pairs", "question"]):
        table = group.pivot(index="pair", columns="rater", values="preferred")
        table = table.dropna(how="all").dropna(how="all", axis=1)
        rate = _rate(table, bootstrap)
        rows.append(
            {
                "model": model,
                "pairs": pairs,
                "facet": facet,
                "raters": table.shape[1],
                "n": group.preferred.count(),
                "blank": group.preferred.isna().sum(),
                **rate._asdict(),
                "alpha": ordinal_alpha(table.to_numpy(float)),
                "same_answer": _share_of_equal_answers(table.to_numpy(float)),
                "result": control_result(rate) if pairs == "calibration" else Control.NOT_NEEDED,
            }
        )
    return pd.DataFrame(rows)


def _rate(table: pd.DataFrame, bootstrap: Bootstrap) -> Estimate:
    """Resample the pairs. Raters are too few for that, so they widen the interval as seeds do."""
    by_pair = table.mean(axis=1)
    if len(by_pair) < MIN_PER_GROUP:
        return Estimate(by_pair.mean(), np.nan, np.nan)
    widened = widen_for_seeds(bootstrap.mean(by_pair), table.mean(axis=0))
    return Estimate(*np.clip(widened, 0, 1))


def _share_of_equal_answers(table: np.ndarray) -> float:
    """Return how often two raters of a pair agree. Unlike α, it is defined when all agree."""
    first, second = np.triu_indices(table.shape[1], k=1)
    gaps = (table[:, first] - table[:, second]).ravel()
    return float(pd.Series(gaps).dropna().eq(0).mean())
