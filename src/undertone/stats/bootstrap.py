"""Named random streams, and percentile bootstraps that resample the independent unit."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.estimate import UNKNOWN, Estimate, percentile_interval

WEIGHTS_AT_ONCE = 2_000_000  # bounds the memory of `Bootstrap.weighted`


@dataclass(frozen=True)
class Bootstrap:
    """A percentile bootstrap. With fewer than two units, an estimate has a value and no interval.

    Attributes:
        rng: The random stream, which every call moves on.
        draws: The number of resamples.
    """

    rng: np.random.Generator
    draws: int

    def statistic(
        self, of: Callable[..., float], *columns: ArrayLike, clusters: ArrayLike | None = None
    ) -> Estimate:
        """Estimate any statistic `of` some columns, with its 95% interval. With no row it is NaN.

        If each row's cluster is given, whole clusters are resampled in place of rows.
        """
        arrays = [np.asarray(column) for column in columns]
        if not len(arrays[0]):
            return UNKNOWN
        units = unit_codes(np.arange(len(arrays[0])) if clusters is None else clusters)
        value = float(of(*arrays))
        if units.max() == 0:
            return Estimate(value, math.nan, math.nan)
        resamples = (np.repeat(np.arange(len(units)), n[units]) for n in self.counts(units))
        return percentile_interval(value, [of(*(a[rows] for a in arrays)) for rows in resamples])

    def mean(self, values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
        """Estimate a mean as `statistic` would, without a loop."""
        numbers = np.asarray(values, dtype=float)
        if not numbers.size:
            return UNKNOWN
        units = unit_codes(np.arange(numbers.size) if clusters is None else clusters)
        if units.max() == 0:
            return Estimate(float(numbers.mean()), math.nan, math.nan)
        counts = self.counts(units)
        means = counts @ np.bincount(units, numbers) / (counts @ np.bincount(units))
        return percentile_interval(float(numbers.mean()), means)

    def weighted(
        self, of: Callable[[np.ndarray], ArrayLike], clusters: ArrayLike
    ) -> list[Estimate]:
        """Estimate statistics that take weights, as `statistic` would, in many resamples at once.

        Args:
            of: Takes how often each row is in each resample, in the shape (resamples, rows), and
                gives the statistics in the shape (statistics, resamples).
            clusters: Each row's cluster. There must be a row.

        Returns:
            An estimate of each statistic. They share their resamples.
        """
        units = unit_codes(clusters)
        values = np.asarray(of(np.ones((1, len(units)))))[:, 0].tolist()
        if units.max() == 0:
            return [Estimate(value, math.nan, math.nan) for value in values]
        parts = np.array_split(self.counts(units), 1 + self.draws * len(units) // WEIGHTS_AT_ONCE)
        draws = np.hstack([of(counts.astype(float)[:, units]) for counts in parts])
        return [percentile_interval(*pair) for pair in zip(values, draws, strict=True)]

    def counts(self, units: np.ndarray) -> np.ndarray:
        """Draw how often each unit is in each resample, as (draws, units), from `unit_codes`."""
        n = units.max() + 1
        return self.rng.multinomial(n, np.full(n, 1 / n), size=self.draws)


def unit_codes(labels: ArrayLike) -> np.ndarray:
    """Number labels from 0, in the sorted order of the distinct ones."""
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def random_stream(seed: int, name: str) -> np.random.Generator:
    """Start the random stream that a seed and a name stand for.

    Each step has its own, so that a new draw in one moves none in another. Changing a name changes
    every draw, and so the results.
    """
    return np.random.default_rng([seed, zlib.crc32(name.encode())])
