"""Percentile bootstraps that resample the independent unit."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from undertone.stats.estimate import UNKNOWN, Estimate, percentile_interval


@dataclass(frozen=True)
class Bootstrap:
    """A source of resamples. With fewer than two units there is a value and no interval."""

    rng: np.random.Generator
    draws: int

    def statistic(
        self, of: Callable[..., float], *columns: ArrayLike, clusters: ArrayLike | None = None
    ) -> Estimate:
        """`of(*columns)`, resampling rows, or else whole clusters of rows."""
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
        """`statistic` for the mean, without a loop."""
        numbers = np.asarray(values, dtype=float)
        if not numbers.size:
            return UNKNOWN
        units = unit_codes(np.arange(numbers.size) if clusters is None else clusters)
        if units.max() == 0:
            return Estimate(float(numbers.mean()), math.nan, math.nan)
        counts = self.counts(units)
        means = counts @ np.bincount(units, numbers) / (counts @ np.bincount(units))
        return percentile_interval(float(numbers.mean()), means)

    def counts(self, units: np.ndarray) -> np.ndarray:
        """(draws, units): how often each unit is in each resample."""
        n = units.max() + 1
        return self.rng.multinomial(n, np.full(n, 1 / n), size=self.draws)


def unit_codes(labels: ArrayLike) -> np.ndarray:
    return np.unique(np.asarray(labels), return_inverse=True)[1]
