"""Intervals for rows that may share an author, a thread or any number of such things."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from undertone.stats.clustered import Spread, clustered_spread
from undertone.stats.estimate import UNKNOWN, Estimate


@dataclass(frozen=True)
class Dependence:
    """Which rows of a table may resemble each other.

    Attributes:
        groupings: Arrays that each give every row's cluster, as an integer from 0. With none, the
            rows are independent.
    """

    groupings: Sequence[np.ndarray] = ()

    @classmethod
    def of(cls, *groupings: np.ndarray | None) -> "Dependence":
        """Take those of the groupings that are given."""
        return cls([clusters for clusters in groupings if clusters is not None])

    def among(self, rows: ArrayLike) -> "Dependence":
        """Keep some rows, which are given as positions or flags."""
        return Dependence([clusters[np.asarray(rows)] for clusters in self.groupings])

    def spread(self, influence: np.ndarray, information: np.ndarray) -> Spread:
        """Find the widest `clustered_spread` by any two of the groupings."""
        groupings = self.groupings or [np.arange(len(influence))]
        pairs = combinations(groupings, min(2, len(groupings)))
        variances, freedoms = np.transpose(
            [clustered_spread(influence, information, pair) for pair in pairs]
        )
        return Spread(float(variances.max()), float(freedoms.min()))

    def mean(
        self,
        values: ArrayLike,
        extremes: tuple[float, float] = (0, 1),
        tests: int = 1,
        weights: np.ndarray | None = None,
    ) -> Estimate:
        """Estimate a share, or another mean of bounded values, with a score interval.

        For a share it is Wilson's interval, at Korn and Graubard's effective size. So it does not
        collapse where the rows are few, or all alike.

        Args:
            values: One for each row.
            extremes: The least and the greatest value that a row which was not seen might have.
            tests: How many intervals must all hold at 95%.
            weights: How many rows each stands for, if they were drawn with unequal chances.

        Returns:
            The estimate. It has no interval if the rows are all in one cluster.
        """
        numbers = np.asarray(values, dtype=float)
        if not (n := len(numbers)):
            return UNKNOWN
        each = np.ones(n) if weights is None else weights / weights.mean()
        mean = float((each * numbers).mean())
        variance = float((each * np.square(numbers - mean)).mean())
        spread = self.spread(each * (numbers - mean) / n, np.square(each))
        if math.isnan(spread.variance):
            return UNKNOWN._replace(value=mean)
        # Rows that are all alike do not show how far a cluster's rows resemble each other.
        is_varied, level = variance > 1e-12, 1 - 0.025 / tests
        size = variance / max(spread.variance, variance / n) if is_varied else spread.freedom + 1
        size *= (stdtrit(n - 1, level) / stdtrit(spread.freedom, level)) ** 2
        pull = ndtri(level) ** 2 / size
        below, above = mean - extremes[0], extremes[1] - mean
        lean = pull * (above - below) / 2
        reach = math.sqrt(lean**2 + (1 + pull) * pull * variance)
        down = min(below, max(reach - lean, pull * below) / (1 + pull))
        up = min(above, max(reach + lean, pull * above) / (1 + pull))
        return Estimate(mean, float(mean - down), float(mean + up))
