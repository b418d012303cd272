"""Bootstrapped proportions that share their resamples, so that their differences are paired."""

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.bootstrap import Bootstrap, unit_codes
from undertone.stats.estimate import UNKNOWN, Estimate, percentile_interval

MIN_UNITS = 5
NORMAL_95 = 1.96


class Resamples:
    """One set of cluster resamples of a table, from which many statistics are computed.

    Each statistic is an array: its observed value, and then its value in every resample. Add or
    subtract such arrays freely, and pass the result to `interval`. Every argument of a method has a
    value or a flag for each row of the table.
    """

    def __init__(self, clusters: ArrayLike, bootstrap: Bootstrap) -> None:
        self._units, self._bootstrap = unit_codes(clusters), bootstrap
        counts = bootstrap.counts(self._units) if len(self._units) else np.empty((0, 0))
        self._weights = np.vstack([np.ones(counts.shape[1]), counts])

    def mean(self, values: ArrayLike, among: ArrayLike) -> np.ndarray:
        """Average over the flagged rows. It is all NaN if they are in fewer than five clusters."""
        rows = np.asarray(among, dtype=bool)
        if self._units_in(rows) < MIN_UNITS:
            return np.full(1 + self._bootstrap.draws, np.nan)
        sizes = self._total(rows)
        totals = self._total(np.where(rows, np.asarray(values, dtype=float), 0))
        return np.asarray(totals / np.where(sizes, sizes, np.nan))

    def share(self, flags: ArrayLike, among: ArrayLike) -> np.ndarray:
        """Compute a proportion over the flagged rows, as `mean` does.

        Resamples of a proportion of 0 or 1 never vary, which would claim a certainty that few rows
        do not give. Draws from Jeffreys' posterior take their place.
        """
        shares = self.mean(flags, among)
        if shares[0] in (0, 1):
            units = self._units_in(np.asarray(among, dtype=bool))
            hits = shares[0] * units
            shares[1:] = self._bootstrap.rng.beta(hits + 0.5, units - hits + 0.5, len(shares) - 1)
        return shares

    def difference_within(
        self, values: ArrayLike, first: ArrayLike, second: ArrayLike, strata: ArrayLike
    ) -> np.ndarray:
        """Take the `second` rows' mean from the `first` rows', comparing only within strata.

        The strata's differences are averaged with Mantel and Haenszel's weights, so a stratum that
        lacks either set counts for nothing. It is all NaN where either set has fewer than five
        clusters to compare.
        """
        numbers, codes = np.asarray(values, dtype=float), unit_codes(strata)
        sets = [np.asarray(rows, dtype=bool) for rows in (first, second)]
        shared = np.intersect1d(*(codes[rows] for rows in sets))
        if min(self._units_in(rows & np.isin(codes, shared)) for rows in sets) < MIN_UNITS:
            return np.full(1 + self._bootstrap.draws, np.nan)
        differences = weights = np.zeros(1 + self._bootstrap.draws)
        for stratum in shared:
            here = [rows & (codes == stratum) for rows in sets]
            n, m = map(self._total, here)
            x, y = (self._total(np.where(rows, numbers, 0)) for rows in here)
            size = np.maximum(n + m, 1)
            differences, weights = differences + (x * m - y * n) / size, weights + n * m / size
        return np.asarray(differences / np.where(weights, weights, np.nan))

    def _total(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self._weights @ np.bincount(self._units, values))

    def _units_in(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self._units[rows])))


def interval(statistic: np.ndarray) -> Estimate:
    """Turn a statistic from `Resamples` into an estimate, whose interval always holds its value."""
    if np.isnan(statistic[0]):
        return UNKNOWN
    value, low, high = percentile_interval(float(statistic[0]), statistic[1:])
    return Estimate(value, min(low, value), max(high, value))


def largest(statistics: np.ndarray, least_error: float) -> Estimate:
    """Estimate the largest of several statistics, allowing for its being picked as the largest.

    Its interval has the largest ends of the simultaneous max-t intervals. A statistic whose
    resamples vary less is given the standard error `least_error`. It is all NaN if any statistic
    is.
    """
    observed, draws = statistics[:, :1], statistics[:, 1:]
    if np.isnan(observed).any():
        return UNKNOWN
    errors = np.nanstd(draws, axis=1, keepdims=True).clip(min=least_error)
    critical = np.nanquantile((np.abs(draws - observed) / errors).max(axis=0), 0.95)
    reach = max(critical, NORMAL_95) * errors
    return Estimate(*(float(end.max()) for end in (observed, observed - reach, observed + reach)))
