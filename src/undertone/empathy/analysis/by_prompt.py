"""One measure of one model's replies, as a value for each prompt under each condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.empathy.facets import CONCEPT, RANDOM


@dataclass(frozen=True)
class ByPrompt:
    """One measure of one model's replies. Each method gives values that are indexed by prompt.

    Under random directions a prompt's value is its mean over them. What is missing is NaN.

    Attributes:
        replies: The model's rows of `GENERATIONS`, with the measure.
        column: The measure's column.
    """

    replies: pd.DataFrame
    column: str

    def unsteered(self) -> pd.Series:
        """Return each prompt's value without any intervention."""
        return self._where(intervention="none")

    def steered(self, arm: str, alpha: float, kind: str = CONCEPT) -> pd.Series:
        """Return each prompt's value at `alpha`, along this `kind` of direction of `arm`."""
        if alpha == 0:
            return self.unsteered()
        return self._where(intervention="steer", arm=arm, alpha=alpha, kind=kind)

    def change(self, arm: str, alpha: float, kind: str = CONCEPT) -> pd.Series:
        """Return `steered` for `arm`, `alpha` and `kind`, minus the unsteered value."""
        return self.steered(arm, alpha, kind) - self.unsteered()

    def curve(self, arm: str, alphas: Sequence[float]) -> pd.DataFrame:
        """Return the values under `arm`, with a column for 0 and each of `alphas`, ascending."""
        return pd.DataFrame({alpha: self.steered(arm, alpha) for alpha in sorted({0.0, *alphas})})

    def drop(self, arm: str) -> pd.Series:
        """Return how far ablating `arm` lowers each value, against ablating random directions."""
        baseline = self._where(intervention="ablate", kind=RANDOM)
        return baseline - self._where(intervention="ablate", arm=arm)

    def _where(self, **wanted: object) -> pd.Series:
        rows = np.all([self.replies[name].eq(value) for name, value in wanted.items()], axis=0)
        values = self.replies[self.column].astype(float).where(rows)
        return values.groupby(self.replies.prompt_id, sort=False).mean()
