"""One measure of one model's replies, as a value for each prompt under each condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from undertone.empathy.facets import CONCEPT, RANDOM


@dataclass(frozen=True)
class ByPrompt:
    """Under random directions a prompt's value is its mean over them. What is missing is NaN."""

    replies: pd.DataFrame
    column: str

    def unsteered(self) -> pd.Series:
        return self._where(intervention="none")

    def steered(self, arm: str, alpha: float, kind: str = CONCEPT) -> pd.Series:
        if alpha == 0:
            return self.unsteered()
        return self._where(intervention="steer", arm=arm, alpha=alpha, kind=kind)

    def change(self, arm: str, alpha: float, kind: str = CONCEPT) -> pd.Series:
        return self.steered(arm, alpha, kind) - self.unsteered()

    def curve(self, arm: str, alphas: Sequence[float]) -> pd.DataFrame:
        """A column for each strength, with 0 among them, ascending."""
        return pd.DataFrame({alpha: self.steered(arm, alpha) for alpha in sorted({0.0, *alphas})})

    def drop(self, arm: str) -> pd.Series:
        """How far ablating the arm's direction lowers the value, against ablating random ones."""
        baseline = self._where(intervention="ablate", kind=RANDOM)
        return baseline - self._where(intervention="ablate", arm=arm)

    def _where(self, **wanted: object) -> pd.Series:
        rows = self.replies[self.replies[list(wanted)].eq(pd.Series(wanted)).all(axis=1)]
        means = rows[self.column].astype(float).groupby(rows.prompt_id).mean()
        return means.reindex(self.replies.prompt_id.unique())
