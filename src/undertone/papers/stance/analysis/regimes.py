"""Fits correctness to SICI with two breakpoints, which cut it into three regimes."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.outcomes import is_constant, within_strata, zero_shot_groups
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.association import pearson_r
from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.importance import cluster_folds
from undertone.stats.segmented import (
    CUBIC,
    LINE,
    bootstrap_breakpoints,
    breakpoint_test,
    fit_segmented,
)
from undertone.status import Status

MIN_ITEMS = 30
MIN_SHARE = 0.1  # of the items, between two breakpoints or beyond one
ROUNDING = 1e-9
REGIMES = ("low", "middle", "high")
FITS = Table(
    "Correctness regressed on SICI with two breakpoints. The value is their gain in R² over a "
    "line for each gold label and target, less the mean gain on data drawn from those lines. "
    "p_smooth tests them against a cubic.",
    key=("model", "corpus"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["b1", "b1_low", "b1_high", "b2", "b2_low", "b2_high"], Nullable(NUMBER)),
        **dict.fromkeys(["intercept", "slope", "bend1", "bend2"], Nullable(NUMBER)),
        **dict.fromkeys(["r2_line", "r2_segmented", "p_line", "p_smooth"], Nullable(NUMBER)),
        **ESTIMATE,
        "status": TEXT,
    },
)
ITEM_REGIMES = Table(
    "Each item's regime, by boundaries that were fitted without its fold of posts.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "fold": INTEGER,
        **dict.fromkeys(["sici", "b1", "b2"], Nullable(NUMBER)),
        "regime": Nullable(TEXT),
        "status": TEXT,
    },
)


def fit_each_group(outcomes: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Fit a segmented regression for each model and corpus, and test it against a smooth curve."""
    table = []
    for panel, rows in zero_shot_groups(outcomes):
        rated = rows.dropna(subset="sici")
        table.append(panel | {"n": len(rated)} | _fit(rated, bootstrap))
    return pd.DataFrame(table, columns=list(FITS.columns))


def why_unfit(rated: pd.DataFrame) -> Status | None:
    """Say why correctness cannot be modelled for these outcomes, or None if it can."""
    if len(rated) < MIN_ITEMS:
        return Status.TOO_FEW
    return Status.CONSTANT if is_constant(rated) or rated.correct.nunique() < 2 else None


def _fit(rated: pd.DataFrame, bootstrap: Bootstrap) -> dict[str, object]:
    x, y = rated.sici.to_numpy(float), rated.correct.to_numpy(float)
    fit = why_unfit(rated) or fit_segmented(x, y, MIN_SHARE)
    if isinstance(fit, Status):
        return {"status": fit}
    # A mix of gold labels that shifts with SICI would bend the curve, so the tests leave it out.
    if (beyond := _beyond_each_stratums_line(rated)).std() < ROUNDING:
        return {"status": Status.CONSTANT}
    how = rated.post_id, MIN_SHARE, bootstrap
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
    """Take from correctness the line in SICI that fits it within each stratum."""
    x, y = within_strata(rated, ["sici", "correct"]).T
    codes = unit_codes(rated.stratum)
    slopes = np.bincount(codes, x * y) / np.bincount(codes, x * x).clip(min=ROUNDING)
    return np.asarray(y - slopes[codes] * x)


def assign_regimes(outcomes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Put each fold of posts into regimes, by boundaries that were fitted to the other folds.

    The boundaries are fitted to an item's mean correctness over the predictors, in both corpora at
    once, and all models and methods share them.
    """
    items = outcomes.drop_duplicates("item_id")[["item_id", "post_id", "sici"]]
    items = items.assign(fold=cluster_folds(items.post_id, rng))
    rated = outcomes[["item_id", "model", "predicted", "sici", "correct"]].dropna(subset="sici")
    rated = rated.merge(items[["item_id", "fold"]], on="item_id")
    folds = [_place(held, rated[rated.fold != n]) for n, held in items.groupby("fold")]
    table = pd.concat(folds).reindex(columns=[*items, "b1", "b2", "regime", "status"])
    return table.assign(status=table.status.mask(table.sici.isna(), Status.NO_INDEX)).sort_index()


def _place(held: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    if others.item_id.nunique() < MIN_ITEMS:
        return held.assign(status=Status.TOO_FEW)
    varying = [rows for _, rows in others.groupby("model") if not is_constant(rows)]
    if not varying:
        return held.assign(status=Status.CONSTANT)
    x, y = (
        pd.concat(varying)
        .groupby("item_id", sort=False)[["sici", "correct"]]
        .mean()
        .to_numpy(float)
        .T
    )
    fit = fit_segmented(x, y, MIN_SHARE)
    if isinstance(fit, Status):
        return held.assign(status=fit)
    regime = pd.cut(held.sici, [-np.inf, fit.b1, fit.b2, np.inf], labels=REGIMES).astype("str")
    return held.assign(b1=fit.b1, b2=fit.b2, regime=regime, status=Status.OK)


def with_regimes(outcomes: pd.DataFrame, regimes: pd.DataFrame) -> pd.DataFrame:
    """Add each item's regime to the outcomes."""
    return outcomes.merge(regimes[["item_id", "regime"]], on="item_id", validate="many_to_one")
