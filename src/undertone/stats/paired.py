"""Tests on paired differences. Each p-value is NaN for fewer than two units."""

import math

import numpy as np
from scipy import optimize, stats

SIGN_FLIPS = 19_999  # so the least two-sided p is 0.0001
LEVEL, POWER = 0.05, 0.8


def sign_flip_p(differences: np.ndarray, rng: np.random.Generator) -> float:
    """The two-sided permutation test of a zero mean. Exact where all flips are no more.

    scipy's `permutation_test` gives the same, and takes a second for each thousand units.
    """
    if (n := len(differences)) < 2:
        return math.nan
    if n <= math.log2(SIGN_FLIPS):
        flipped = (np.arange(1, 2**n)[:, None] >> np.arange(n) & 1).astype(bool)
    else:
        flipped = rng.integers(2, size=(SIGN_FLIPS, n), dtype=bool)
    # A flip lowers the sum by twice what it flips. The observed signs count as a draw.
    lowered, tie = flipped @ differences, 1e-12 * np.abs(differences).sum()
    rarer = min((lowered >= -tie).sum(), (lowered <= tie).sum())
    return float(min(1, 2 * (1 + rarer) / (1 + len(flipped))))


def wilcoxon_p(differences: np.ndarray) -> float:
    """The two-sided signed-rank test. Zeros are dropped, and nothing but zeros gives 1."""
    if len(differences) < 2:
        return math.nan
    moved = differences[differences != 0]
    return float(stats.wilcoxon(moved).pvalue) if len(moved) > 1 else 1.0


def mcnemar_p(gained: int, lost: int) -> float:
    """The exact two-sided test on the discordant pairs. None gives 1."""
    return min(1.0, 2 * float(stats.binom.cdf(min(gained, lost), gained + lost, 0.5)))


def clustered_mcnemar_p(net_gains: np.ndarray) -> float:
    """McNemar's exact test with the sign of each cluster's net gain flipped as a whole.

    With one pair in each cluster it is `mcnemar_p`.
    """
    sizes = np.abs(net_gains[net_gains != 0]).astype(int)
    chances = np.ones(1)  # of each total of the gains that come out positive
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    lesser = min(net_gains[net_gains > 0].sum(), -net_gains[net_gains < 0].sum())
    return min(1.0, 2 * float(chances[: int(lesser) + 1].sum()))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment. A NaN stays NaN, and is no test."""
    order = np.argsort(p_values)
    tests_left = np.isfinite(p_values).sum() - np.arange(len(p_values))
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * tests_left).clip(max=1)
    return adjusted


def page_trend_p(scores: np.ndarray) -> float:
    """Page's one-sided test that (units, conditions) rise from left to right.

    Units with a missing score are left out, and it needs three conditions. Ties make it cautious.
    """
    whole = scores[~np.isnan(scores).any(axis=1)]
    if len(whole) < 2 or whole.shape[1] < 3:
        return math.nan
    return float(stats.page_trend_test(whole, method="asymptotic").pvalue)


def change_at_no_shift(change: np.ndarray, shift: np.ndarray) -> float:
    """The intercept of `change` regressed on a covariate's `shift`: what that does not explain.

    NaN where every unit shifts by the same amount other than zero, as the two are then one.
    """
    if not np.ptp(shift):
        return math.nan if shift[0] else float(change.mean())
    slope = np.mean((shift - shift.mean()) * change) / shift.var()
    return float(change.mean() - slope * shift.mean())


def detectable_dz(n: int) -> float:
    """The least standardised effect that a two-sided paired t test finds with 80% power."""
    if n < 3:
        return math.nan
    critical = stats.t.ppf(1 - LEVEL / 2, n - 1)
    shift = optimize.brentq(lambda d: stats.nct.sf(critical, n - 1, d) - POWER, 0, 10)
    return float(shift / math.sqrt(n))
