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
CHI2_95, CHI2_90 = 3.84, 2.71
# Sets that explain more than this share of the treatment may be the treatment in another form.
REVEALING = 0.5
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
        """Return the sets for the units that `rows` picks."""
        return Confounders(
            self.order[rows],
            {name: values[rows] for name, values in self.columns.items()},
            {name: codes[rows] for name, codes in self.groups.items()},
        )

    def without(self, names: Collection[str]) -> "Confounders":
        """Return the sets that are not among `names`."""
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
    ) -> "Confounders":
        """Keep the sets that predict the treatment or the outcome, beyond some covariates.

        Args:
            rows: Flags the units that are compared. The other arguments are for those alone.
            covariates: What is adjusted for in any case.
            treated: The treatment.
            outcome: The outcome.
            may_reveal: The sets that may hold the treatment itself, as a text holds an apology.
                Once they explain over half of it, each must predict the outcome to be kept.

        Returns:
            Those sets, for all units. A unit that is alone in its category has none to be compared
            with. Such units share one category, unless the categories' treatments go with their
            outcomes: the lone units would then bring that confounding along.
        """
        basis, pair, freedom = _residual_pair(covariates, treated, outcome)
        columns, groups, revealing, explained = {}, {}, [], 0.0
        for name, values in self.columns.items():
            parts = orthonormal(unexplained(values[rows].astype(float), basis)).T @ pair
            if not _predicts(parts, len(parts), freedom):
                continue
            share = (parts[:, 0] @ parts[:, 0] - len(parts) / freedom) * (name in may_reveal)
            if share and explained + share > REVEALING and not _confounds(parts, freedom):
                revealing.append(name)
            else:
                columns[name], explained = values, explained + share
        if self.groups and columns:  # categories cost the most, so they must add to the rest
            known = np.hstack([covariates, *(values[rows] for values in columns.values())])
            _, pair, freedom = _residual_pair(known, treated, outcome)
        for name, codes in self.groups.items():
            is_shared = np.bincount(codes[rows], minlength=codes.max() + 1) > 1
            pooled = np.where(is_shared, is_shared.cumsum(), 0)[codes]
            sizes = np.bincount(pooled[rows]).clip(min=1)
            parts = np.column_stack([np.bincount(pooled[rows], v) / sizes**0.5 for v in pair.T])
            if _predicts(parts, is_shared.sum(), freedom):
                products = parts.prod(axis=1)
                go_together = products.sum() ** 2 > CHI2_90 * products @ products
                groups[name] = codes if go_together else pooled
        return Confounders(self.order, columns, groups, revealing)


def orthonormal(columns: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
    """Return an orthonormal basis of what `columns` span once they are centred, as `dtype`."""
    centred = columns - columns.mean(axis=0)
    products = centred.T @ centred
    # Columns may be in any units. One that is only rounding is not blown up to the others' size.
    lengths = np.sqrt(products.diagonal()).clip(min=1e-2)
    variances, axes = np.linalg.eigh(products / lengths / lengths[:, None])
    kept = variances > COLLINEAR * max(variances.max(initial=0), 1)
    axes = axes[:, kept] / np.sqrt(variances[kept]) / lengths[:, None]
    return np.asarray(centred.astype(dtype, copy=False) @ axes.astype(dtype))


def unexplained(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the residuals of `values` on a constant and a `basis` from `orthonormal`."""
    return np.asarray(values - values.mean(axis=0) - basis @ (basis.T @ values))


def _residual_pair(
    covariates: np.ndarray, treated: np.ndarray, outcome: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the covariates' basis, two residuals of length 1, and their degrees of freedom.

    They are the treatment's, and the outcome's given the treatment too.
    """
    basis = orthonormal(covariates)
    first, second = unexplained(np.column_stack([treated, outcome]), basis).T
    first = first / (np.linalg.norm(first) or 1)
    second = second - first * (first @ second)
    pair = np.column_stack([first, second / (np.linalg.norm(second) or 1)])
    return basis, pair, len(pair) - basis.shape[1] - 1


def _predicts(parts: np.ndarray, terms: int, freedom: int) -> bool:
    """Test by R² whether the terms predict some mix of the two residuals."""
    return 0 < terms < freedom and np.linalg.eigvalsh(parts.T @ parts)[-1] > _bound(terms, freedom)


def _confounds(parts: np.ndarray, freedom: int) -> bool:
    """Test whether the terms predict the outcome given the treatment, or move the estimate."""
    (of_treatment, shared), (_, of_outcome) = parts.T @ parts
    hausman = shared**2 * freedom > CHI2_95 * of_treatment * max(1 - of_treatment, COLLINEAR)
    return bool(hausman or of_outcome > _bound(len(parts), freedom))


def _bound(terms: int, freedom: int) -> float:
    """The R² that so many useless terms exceed with the chance `LEVEL`."""
    return float(betaincinv(terms / 2, (freedom - terms) / 2, 1 - LEVEL))
