"""One move's estimates on one scale, as its answer reads them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from undertone.papers.threads.causal.effects import ALL
from undertone.questions.moves.comparison import Comparison
from undertone.questions.moves.observational import NEGATIVE_CONTROL
from undertone.questions.moves.tables import (
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    EXCESS,
    rests_on_damped,
)
from undertone.report.findings import estimate
from undertone.stats.estimate import UNKNOWN, Estimate, simultaneous
from undertone.stats.heterogeneity import true_spread
from undertone.wording import listed


@dataclass(frozen=True)
class Found:
    """A move's estimates. Each is corrected where it can be, and widened for the number of moves.

    Attributes:
        comparison: How posts were compared.
        move: The move.
        effects: The rows of `MOVE_EFFECTS`, for all moves and scales.
        scales: On how many scales the effect was estimated. Either may give a yes.
    """

    comparison: Comparison
    move: str
    effects: pd.DataFrame
    scales: int

    @classmethod
    def on_each_scale(
        cls, compared: list[Comparison], move: str, effects: pd.DataFrame
    ) -> list["Found"]:
        """Return the estimates of `move` in `effects` for each of `compared`, the deciding last."""
        found = [cls(comparison, move, effects, len(compared)) for comparison in compared]
        return found if rests_on_damped(effects[effects.tag == move]) else found[::-1]

    @property
    def is_corrected(self) -> bool:
        """Whether people labelled the move or the outcome."""
        return self._row(CORRECTED) is not None

    @property
    def naive(self) -> Any:
        """The row of the doubly robust estimate."""
        return self._row("aipw")

    @property
    def main(self) -> Any:
        """The row that the answer rests on."""
        return self._row(CORRECTED, "aipw")

    @property
    def effect(self) -> Estimate:
        """The effect."""
        return self.widened(self.main)

    @property
    def adjusted(self) -> Estimate:
        """The effect between posts that are alike in their other labels and their length."""
        return self.widened(self._row(CORRECTED_ADJUSTED, "aipw_adjusted"))

    @property
    def control(self) -> Estimate:
        """The negative control."""
        return self.widened(self._row(CORRECTED_CONTROL, NEGATIVE_CONTROL))

    @property
    def excess(self) -> Estimate:
        """The effect less the negative control."""
        return self.widened(self._row(CORRECTED_EXCESS, EXCESS))

    @cached_property
    def by_event(self) -> dict[str, Estimate]:
        """The uncorrected effect in each event that has one."""
        rows = self._rows[self._rows.estimator == self.naive.estimator].dropna(subset="ci_low")
        return {
            row.subgroup.removeprefix("event="): self.widened(row)
            for row in rows[rows.subgroup != ALL].itertuples()
        }

    @property
    def adjusted_for(self) -> str:
        """What the compared posts are alike in, as a sentence lists it."""
        further = self.comparison.design.further[self.move].names
        named = [name.partition(":")[0] for name in further if name.startswith("the ")]
        return listed(["what precedes them", *named, *self.comparison.measured.covariates])

    def differs_by_event(self, margin: float = math.inf) -> bool:
        """Return whether the events' effects differ, or one is clear and passes `margin`."""
        each = [simultaneous(found, len(self.by_event)) for found in self.by_event.values()]
        return true_spread(list(self.by_event.values())).ci_low > 0 or any(
            abs(value) > margin and low * high > 0 for value, low, high in each
        )

    def widened(self, row: Any) -> Estimate:
        """Return the estimate in `row`, if there is one, widened for the moves and the scales."""
        found = UNKNOWN if row is None else Estimate(row.ate, row.ci_low, row.ci_high)
        return simultaneous(found, self.scales * len(self.comparison.measured.moves))

    @property
    def decimals(self) -> int:
        """The decimals that give two digits of the effect's interval, and at least two."""
        width = self.effect.ci_high - self.effect.ci_low
        return max(0 if width >= 10 else 2, 1 - math.floor(math.log10(width))) if width > 0 else 2

    def said(self, found: Estimate) -> str:
        """Return the estimate `found` with its sign and interval."""
        return estimate(found, f"+z,.{self.decimals}f")

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return self.effects[self.effects.tag == self.move]

    @cached_property
    def _overall(self) -> dict[str, Any]:
        return {row.estimator: row for row in self._rows[self._rows.subgroup == ALL].itertuples()}

    def _row(self, *estimators: str) -> Any:
        rows = (self._overall.get(self.comparison.name_of(name)) for name in estimators)
        return next(filter(None, rows), None)
