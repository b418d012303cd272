"""Candidate confounders that are too many to model, and the choice among them.

A set of them is kept if it predicts the treatment or the outcome, as in Belloni, Chernozhukov and
Hansen's double selection. A set that predicts neither could only cost precision.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import DTypeLike
from scipy.special import betaincinv

LEVEL = 0.02  # of the test that a set predicts anything
CHI2_98, CHI2_90 = 5.41, 2.71
# Shares of the treatment's variance, that sets which may reveal it must leave. They take it below
# the first only if they confound, and below the second they are the treatment in another form.
FREELY_LEFT, LEAST_LEFT = 0.93, 0.25
COLLINEAR = 1e-8  # an eigenvalue below this share of the largest is rounding


@dataclass(frozen=True)
class Confounders:
    """Sets of covariates, by their names.

    Attributes:
        order: Each unit's place in time within its cluster.
        columns: Sets of numbers, in the shape (units, any number).
        groups: Categories, each as an integer from 0 for every unit.
        revealing: The names of the sets that `predictive` left out for giving the treatment away.
    """

    order: np.ndarray
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    groups: Mapping[str, np.ndarray] = field(default_factory=dict)
    revealing: Collection[str] = ()

    @property
    def names(self) -> list[str]:
        """The names of all the sets."""
        return [*self.columns, *self.groups]

    def take(self, rows: np.ndarray) -> "Confounders":
        """Keep some of the units."""
        return Confounders(
            self.order[rows],
            {name: values[rows] for name, values in self.columns.items()},
            {name: codes[rows] for name, codes in self.groups.items()},
        )

    def without(self, names: Collection[str]) -> "Confounders":
        """Leave some of the sets out."""
        columns, groups = (
            {name: values for name, values in sets.items() if name not in names}
            for sets in (self.columns, self.groups)
        )
        return replace(self, columns=columns, groups=groups)

    def predictive(
        self,
        rows: np.ndarray,
        covariates: np.ndarray,
        treated: np.ndarray,
        outcome: np.ndarray,
        may_reveal: Collection[str] = (),
        costly: Collection[str] = (),
    ) -> "Confounders":
        """Keep each set that predicts the treatment or the outcome, beyond those before it.

        Args:
            rows: Flags the units that are compared. The other arguments are for those alone.
            covariates: What is adjusted for in any case.
            treated: The treatment.
            outcome: The outcome.
            may_reveal: The sets that may hold the treatment itself, as a text holds an apology.
                Once they explain much of it, each must bear on the outcome to be kept.
            costly: Categories that are kept only if their treatments go with their outcomes, which
                is Hausman's test. The units that are alone in theirs are then left out.

        Returns:
            Those sets, for all units. In the other categories, the units that are alone share one.
        """
        basis, columns, groups, revealing, left = orthonormal(covariates), {}, {}, [], 1.0
        pair = _separated(unexplained(np.column_stack([treated, outcome]), basis))
        freedom = len(pair) - basis.shape[1] - 1
        for name, values in self.columns.items():
            added = orthonormal(unexplained(values[rows].astype(float), basis))
            if not _predicts(parts := added.T @ pair, len(parts), freedom):
                continue
            if name in may_reveal:
                after = left * (1 - parts[:, 0] @ parts[:, 0])
                if after < LEAST_LEFT or (after < FREELY_LEFT and not _confounds(parts, freedom)):
                    revealing.append(name)
                    continue
                left = after
            columns[name], basis = values, np.hstack([basis, added])
            pair, freedom = _separated(pair - added @ parts), freedom - len(parts)
        for name, codes in self.groups.items():
            is_shared = np.bincount(codes[rows], minlength=codes.max() + 1) > 1
            pooled = np.where(is_shared, is_shared.cumsum(), 0)[codes]
            sizes = np.bincount(pooled[rows]).clip(min=1)
            parts = np.column_stack([np.bincount(pooled[rows], v) / sizes**0.5 for v in pair.T])
            (first, shared), (_, second) = parts.T @ parts
            if not _predicts(parts, terms := is_shared.sum(), freedom):
                continue
            if name not in costly:
                groups[name] = pooled
            elif shared**2 * terms > CHI2_90 * first * second * (1 - first):
                groups[name] = codes
        return Confounders(self.order, columns, groups, revealing)


def orthonormal(columns: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
    """Find an orthonormal basis of what some columns span once they are centred."""
    centred = columns - columns.mean(axis=0)
    products = centred.T @ centred
    # Columns may be in any units. One that is only rounding is not blown up to the others' size.
    lengths = np.sqrt(products.diagonal()).clip(min=1e-2)
    variances, axes = np.linalg.eigh(products / lengths / lengths[:, None])
    kept = variances > COLLINEAR * max(variances.max(initial=0), 1)
    axes = axes[:, kept] / np.sqrt(variances[kept]) / lengths[:, None]
    return np.asarray(centred.astype(dtype, copy=False) @ axes.astype(dtype))


def unexplained(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Take the residuals on a constant and a basis from `orthonormal`."""
    return np.asarray(values - values.mean(axis=0) - basis @ (basis.T @ values))


def _separated(pair: np.ndarray) -> np.ndarray:
    """Turn residuals of the treatment and the outcome into the former, and the latter given it."""
    first = pair[:, 0] / (np.linalg.norm(pair[:, 0]) or 1)
    second = pair[:, 1] - first * (first @ pair[:, 1])
    return np.column_stack([first, second / (np.linalg.norm(second) or 1)])


def _predicts(parts: np.ndarray, terms: int, freedom: int) -> bool:
    """Test by R² whether the terms predict some mix of the two residuals."""
    return 0 < terms < freedom and np.linalg.eigvalsh(parts.T @ parts)[-1] > _bound(terms, freedom)


def _confounds(parts: np.ndarray, freedom: int) -> bool:
    """Test whether the terms predict the outcome given the treatment, or move the estimate."""
    (of_treatment, shared), (_, of_outcome) = parts.T @ parts
    hausman = shared**2 * freedom > CHI2_98 * of_treatment * max(1 - of_treatment, COLLINEAR)
    return bool(hausman or of_outcome > _bound(len(parts), freedom))


def _bound(terms: int, freedom: int) -> float:
    """The R² that so many useless terms exceed with the chance `LEVEL`."""
    return float(betaincinv(terms / 2, (freedom - terms) / 2, 1 - LEVEL))
