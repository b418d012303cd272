"""Weights that balance many covariates exactly, by weighted least squares with fixed effects.

A penalised model leaves part of each confounder in the estimate, and with hundreds of authors or
topics those parts add up. Least squares leaves none.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from undertone.stats.confounders import COLLINEAR, Confounders, orthonormal

MOST_SHARE = 0.05  # of all weight, that one cluster may have
# Shares of a covariate's variance that lie within the categories. Below the first they absorb it.
# Below the second it drifts, as the date does, and is taken not to answer to any outcome.
ABSORBED, SLOW = 1e-3, 0.3
# The means of several categories are taken out in turn. That settles slowly, so the covariates get
# only a few sweeps, and the weights that come of them are refined until they balance both.
MOST_SWEEPS, FEW_SWEEPS, REFINEMENTS, SETTLED = 100, 2, 4, 1e-4


class Balance:
    """A linear regression on covariates and categories, for any outcome and treatment.

    Args:
        covariates: (units, any number).
        further: More covariates, and categories.
        clusters: Each unit's cluster, as an integer.
        weights: Each unit's weight.

    Attributes:
        unused: The share of the units that is left once each parameter has taken one. The
            residuals' variance is this share of the errors'.
        unused_by_slopes: The same without the categories, which cost a cluster's sum nothing if
            they lie within clusters.
    """

    def __init__(
        self,
        covariates: np.ndarray,
        further: Confounders,
        clusters: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        groups = [pd.factorize(codes)[0] for codes in further.groups.values()]
        groups.sort(key=lambda codes: -codes.max())
        self._weights = weights.astype(np.float32)[:, None]
        self._groups = [_Groups(codes) for codes in groups]
        self._feedback = _Feedback(self._groups[0], clusters, further.order) if groups else None
        x = np.hstack([covariates, *further.columns.values()], dtype=float)
        # Once the columns are orthonormal, single precision is enough, and twice as fast.
        x, slow = orthonormal(x, np.float32), 0
        if groups:  # axes that are unrelated within the categories too, and do vary there
            varying = self._within(x.copy(), FEW_SWEEPS)
            shares, axes = np.linalg.eigh(varying.T @ varying)
            x = x @ (axes[:, shares > ABSORBED] / np.sqrt(shares[shares > ABSORBED]))
            slow = int(np.count_nonzero((shares > ABSORBED) & (shares < SLOW)))
        drifting = self._within(x[:, :slow].copy(), FEW_SWEEPS) * self._weights
        drifting = self._within(drifting, FEW_SWEEPS)
        self._x, self._instruments = x, np.hstack([drifting, self._instrument(x[:, slow:])])
        self._inverse = np.linalg.pinv(x.T @ self._instruments, 1e-6)
        levels = sum(int(codes.max()) for codes in groups)
        self.unused_by_slopes = max(1, len(x) - x.shape[1]) / len(x)
        self.unused = max(1, len(x) - x.shape[1] - levels) / len(x)

    def contrasts(self, treatments: np.ndarray) -> np.ndarray:
        """Find weights for each column of treatments, under which no covariate has a sum."""
        weights = self._instrument(treatments.astype(np.float32))
        for _ in range(REFINEMENTS if len(self._groups) > 1 else 1):
            weights -= self._instruments @ (self._inverse @ (self._x.T @ weights))
            weights = self._within(weights, MOST_SWEEPS // REFINEMENTS)
        return weights.astype(float)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Take from some values what the covariates and the categories explain."""
        varying = self._within(values[:, None].copy())
        explained = self._within(self._x @ (self._x.T @ varying.astype(np.float32)))
        return np.asarray(varying - explained)[:, 0]

    def _instrument(self, columns: np.ndarray) -> np.ndarray:
        centred = columns - self._weights.T @ columns / self._weights.sum()
        if self._feedback:
            return self._within(self._feedback(centred, self._weights), FEW_SWEEPS)
        return self._within(centred * self._weights)

    def _within(self, columns: np.ndarray, sweeps: int = MOST_SWEEPS) -> np.ndarray:
        if not self._groups:
            return np.asarray(columns - columns.mean(axis=0, dtype=float).astype(columns.dtype))
        for _ in range(sweeps):
            moved = sum(groups.centre(columns) for groups in self._groups)
            if len(self._groups) == 1 or moved <= SETTLED * np.linalg.norm(columns):
                break
        return columns


class _Groups:
    """The categories of one variable."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes, self.sizes = codes, np.bincount(codes).astype(np.float32)
        self.means = csr_array((1 / self.sizes[codes], (codes, np.arange(len(codes)))))

    def centre(self, columns: np.ndarray) -> float:
        """Subtract each category's mean from `columns`, and return how much that changed them."""
        means = self.means @ columns
        columns -= means[self.codes]
        return float(np.sqrt(self.sizes @ np.square(means).sum(axis=1)))


class _Feedback:
    """Keeps a treatment from being set against an outcome that may have caused it.

    Fixed effects compare each unit with the others of its category. But within a cluster an outcome
    can cause a later treatment, as an angry reply prompts an apology, which is Nickell's bias. So,
    as in forward orthogonal deviations, a treatment there meets only the outcomes after it.
    """

    def __init__(self, groups: _Groups, clusters: np.ndarray, order: np.ndarray) -> None:
        units = pd.DataFrame({"group": groups.codes, "cluster": clusters, "order": order})
        units = units[units.duplicated(["group", "cluster"], keep=False)]
        cells = units.sort_values(list(units)).groupby(["group", "cluster"])
        earlier, later = cells.cumcount(), cells.cumcount(ascending=False)
        self.groups, self.rows = groups, earlier.index.to_numpy()
        self.earlier, self.later = (n.to_numpy(np.float32)[:, None] for n in (earlier, later))
        self.last = np.arange(len(later)) + later.to_numpy()
        self.sizes = groups.sizes[groups.codes, None]

    def __call__(self, centred: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Weigh centred columns as instruments, which meet no earlier outcome."""
        return self._forwards(self._surprises(centred) * weights)

    def _surprises(self, columns: np.ndarray) -> np.ndarray:
        """Take from centred columns each category's level, as judged without later values.

        The level is shrunk by how little the categories differ, so that a first unit still counts.
        """
        sizes, means = self.groups.sizes, self.groups.means @ columns
        total = np.einsum("ij,ij->j", columns, columns)
        within = (total - sizes @ np.square(means)) / max(1, len(columns) - len(sizes))
        between = total / len(columns) - within
        prior = within.clip(min=0) / np.maximum(between, COLLINEAR / len(columns))
        levels = (means * (sizes[:, None] / (sizes[:, None] + prior)))[self.groups.codes]
        counts = self.sizes[self.rows]
        sums = means[self.groups.codes[self.rows]] * counts - self._later_sums(columns[self.rows])
        levels[self.rows] = sums / (counts - self.later + prior)
        return np.asarray(columns - levels)

    def _forwards(self, columns: np.ndarray) -> np.ndarray:
        """Take out the comparisons that run backwards in time."""
        values = columns[self.rows]
        backwards = self.earlier * values - self._later_sums(values)
        columns[self.rows] -= backwards / self.sizes[self.rows]
        return columns

    def _later_sums(self, values: np.ndarray) -> np.ndarray:
        totals = values.cumsum(axis=0)
        return np.asarray(totals[self.last] - totals)


def capped_weights(clusters: np.ndarray) -> np.ndarray:
    """Weigh units so that no cluster counts for over a twentieth of them.

    A cluster is one observation, however large, and an average that one dominates is barely known.
    A weight is 1 but in such a cluster, and with twenty clusters or fewer all are 1.
    """
    sizes = np.bincount(clusters)
    largest = np.sort(sizes[sizes > 0])[::-1]
    if len(largest) * MOST_SHARE <= 1:
        return np.ones(len(clusters))
    # The cap, if the first k clusters are the ones that exceed it.
    k = np.arange(round(1 / MOST_SHARE))
    caps = MOST_SHARE * largest[::-1].cumsum()[::-1][k] / (1 - MOST_SHARE * k)
    return np.asarray(np.minimum(1, caps[np.argmax(largest[k] <= caps)] / sizes[clusters]))
