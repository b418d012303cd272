"""Fits correctness to SICI with two breakpoints, and tests whether they beat a smooth curve."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.outcomes import is_constant, within_strata, zero_shot_groups
from undertone.papers.stance.analysis.tables import FITS
from undertone.stats.association import pearson_r
from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.segmented import (
    CUBIC,
    LINE,
    bootstrap_breakpoints,
    breakpoint_test,
    fit_segmented,
)
from undertone.status import Status

MIN_ITEMS = 30
ROUNDING = 1e-9


def fit_each_group(outcomes: pd.DataFrame, min_share: float, bootstrap: Bootstrap) -> pd.DataFrame:
    """Fit and test a segmented regression for each model and corpus.

    Args:
        outcomes: The outcomes, of which the zero-shot ones that have a SICI are used.
        min_share: The least share of the items in a segment.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        The table `FITS`. Where no fit can be made, the status says why.
    """
    table = []
    for panel, rows in zero_shot_groups(outcomes):
        rated = rows.dropna(subset="sici")
        table.append(panel | {"n": len(rated)} | _fit(rated, min_share, bootstrap))
    return pd.DataFrame(table, columns=list(FITS.columns))


def why_unfit(rated: pd.DataFrame) -> Status | None:
    """Return why correctness cannot be modelled for the outcomes `rated`, or None if it can."""
    if len(rated) < MIN_ITEMS:
        return Status.TOO_FEW
    return Status.CONSTANT if is_constant(rated) or rated.correct.nunique() < 2 else None


def _fit(rated: pd.DataFrame, min_share: float, bootstrap: Bootstrap) -> dict[str, object]:
    x, y = rated.sici.to_numpy(float), rated.correct.to_numpy(float)
    fit = why_unfit(rated) or fit_segmented(x, y, min_share)
    if isinstance(fit, Status):
        return {"status": fit}
    # A mix of gold labels that shifts with SICI would bend the curve, so the tests leave it out.
    if (beyond := _beyond_each_stratums_line(rated)).std() < ROUNDING:
        return {"status": Status.CONSTANT}
    how = rated.post_id, min_share, bootstrap
    line, smooth = (breakpoint_test(x, beyond, *how, null) for null in (LINE, CUBIC))
    spread, spread_beyond = bootstrap_breakpoints(x, np.column_stack([y, beyond]), *how)
    return asdict(fit) | {
        "b1_low": spread.b1.ci_low,
        "b1_high": spread.b1.ci_high,
        "b2_low": spread.b2.ci_low,
        "b2_high": spread.b2.ci_high,
        "r2_line": pearson_r(x, y) ** 2,
        "r2_segmented": 1 - fit.rss / (len(y) * y.var()),
        # The lower end inverts the test. The null's spread says nothing of a real gain's, so the
        # upper end is from the resamples.
        "value": line.gain - line.null_gains.mean(),
        "ci_low": line.gain - np.quantile(line.null_gains, 0.975),
        "ci_high": max(spread_beyond.gain.ci_high, line.gain) - line.null_gains.mean(),
        "p_line": line.p,
        "p_smooth": smooth.p,
        "status": Status.OK,
    }


def _beyond_each_stratums_line(rated: pd.DataFrame) -> np.ndarray:
    """Return what is left of correctness once each stratum has had a line in SICI fitted to it."""
    x, y = within_strata(rated, ["sici", "correct"]).T
    codes = unit_codes(rated.stratum)
    slopes = np.bincount(codes, x * y) / np.bincount(codes, x * x).clip(min=ROUNDING)
    return np.asarray(y - slopes[codes] * x)
