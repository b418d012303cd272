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
        units = _codes(np.arange(len(arrays[0])) if clusters is None else clusters)
        value = float(of(*arrays))
        if units.max() == 0:
            return Estimate(value, math.nan, math.nan)
        resamples = (np.repeat(np.arange(len(units)), n[units]) for n in self._counts(units))
        return percentile_interval(value, [of(*(a[rows] for a in arrays)) for rows in resamples])

    def mean(
        self, values: ArrayLike, clusters: ArrayLike | None = None, repeats: ArrayLike | None = None
    ) -> Estimate:
        """The mean, quickly. `repeats`, such as seeds, cross the clusters and are resampled too."""
        numbers = np.asarray(values, dtype=float)
        if not numbers.size:
            return UNKNOWN
        rows = _codes(np.arange(numbers.size) if clusters is None else clusters)
        if rows.max() == 0:
            return Estimate(float(numbers.mean()), math.nan, math.nan)
        columns = np.zeros_like(rows) if repeats is None else _codes(repeats)
        sums, sizes = np.zeros((2, rows.max() + 1, columns.max() + 1))
        np.add.at(sums, (rows, columns), numbers)
        np.add.at(sizes, (rows, columns), 1)
        row_counts, column_counts = self._counts(rows), self._counts(columns)
        total, size = (((row_counts @ cell) * column_counts).sum(axis=1) for cell in (sums, sizes))
        return percentile_interval(float(numbers.mean()), total[size > 0] / size[size > 0])

    def _counts(self, units: np.ndarray) -> np.ndarray:
        """(draws, units): how often each unit is in each resample."""
        n = units.max() + 1
        return self.rng.multinomial(n, np.full(n, 1 / n), size=self.draws)


def _codes(labels: ArrayLike) -> np.ndarray:
    return np.unique(np.asarray(labels), return_inverse=True)[1]
