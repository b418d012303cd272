"""Significance tests on paired differences, the correction of their p-values, and their power."""

import math
from functools import cache

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

SIGN_FLIPS = 19_999  # so the least two-sided p is 0.0001
LEVEL, POWER = 0.05, 0.8


def sign_flip_p(differences: np.ndarray, rng: np.random.Generator) -> float:
    """Test two-sidedly, by flipping signs, whether the units' differences have a mean of 0.

    With 14 units or fewer the test is exact, and with fewer than two the p-value is NaN. scipy's
    `permutation_test` gives the same, but takes a second for each thousand units.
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
    """Run Wilcoxon's two-sided signed-rank test on independent units' differences.

    Zeros are dropped. The p-value is 1 for nothing but zeros, and NaN for fewer than two units.
    """
    if len(differences) < 2:
        return math.nan
    moved = differences[differences != 0]
    return float(stats.wilcoxon(moved).pvalue) if len(moved) > 1 else 1.0


def mcnemar_p(gained: int, lost: int) -> float:
    """Run McNemar's exact two-sided test on the discordant pairs. With none, the p-value is 1."""
    return float(mcnemar([[0, gained], [lost, 0]], exact=True).pvalue)


def clustered_mcnemar_p(net_gains: np.ndarray) -> float:
    """Run McNemar's test on each cluster's gains less its losses, flipping its sign as a whole.

    With one pair in each cluster it equals `mcnemar_p`.
    """
    sizes = np.abs(net_gains[net_gains != 0]).astype(int)
    chances = np.ones(1)  # of each total of the gains that come out positive
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    lesser = min(net_gains[net_gains > 0].sum(), -net_gains[net_gains < 0].sum())
    return min(1.0, 2 * float(chances[: int(lesser) + 1].sum()))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Apply Holm's correction. A NaN stays NaN, and is not counted as a test."""
    tested, adjusted = ~np.isnan(p_values), np.full(len(p_values), np.nan)
    if tested.any():
        adjusted[tested] = multipletests(p_values[tested], method="holm")[1]
    return adjusted


def page_trend_p(scores: np.ndarray) -> float:
    """Run Page's one-sided test that (units, conditions) scores rise over the ordered conditions.

    Ties make it conservative. Units with a missing score are left out, and the p-value is NaN for
    fewer than two units or three conditions.
    """
    whole = scores[~np.isnan(scores).any(axis=1)]
    if len(whole) < 2 or whole.shape[1] < 3:
        return math.nan
    return float(stats.page_trend_test(whole, method="asymptotic").pvalue)


def change_at_no_shift(change: np.ndarray, shift: np.ndarray) -> float:
    """Estimate the part of a mean change that a shift in a covariate, such as length, leaves over.

    It is the intercept of `change` regressed on `shift`. It is NaN where every unit shifts by the
    same amount other than zero, as the two cannot then be told apart.
    """
    if not np.ptp(shift):
        return math.nan if shift[0] else float(change.mean())
    slope = np.mean((shift - shift.mean()) * change) / shift.var()
    return float(change.mean() - slope * shift.mean())


@cache
def detectable_dz(n: int) -> float:
    """Find the least Cohen's dz that a two-sided t test of `n` pairs detects at 5%, with 80% power.

    It is NaN for fewer than three pairs.
    """
    if n < 3:
        return math.nan

    def shortfall(dz: float) -> float:
        # A significant result of the wrong sign is no detection, so one tail is counted.
        return float(POWER - TTestPower().power(dz, n, LEVEL / 2, alternative="larger"))

    # `solve_power` stops at five decimals, which is only four digits for thousands of pairs.
    return float(optimize.brentq(shortfall, 0, 10 / math.sqrt(n)))
