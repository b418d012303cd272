"""Reads one move's estimates off the table, and says in words what was found, and how."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from undertone.questions.moves.comparison import (
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    EXCESS,
    Comparison,
)
from undertone.questions.moves.covariates import TOPIC
from undertone.questions.moves.estimates import rests_on_damped
from undertone.questions.moves.estimators import ALL, NEGATIVE_CONTROL
from undertone.report.findings import estimate, number
from undertone.stats.balance import MOST_SHARE, capped_weights
from undertone.stats.estimate import UNKNOWN, Estimate, simultaneous
from undertone.stats.repeats import true_spread
from undertone.wording import counted, listed

MOST_QUOTED = 5  # words
MANY_EMPTY = 0.05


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
        """Read a move's estimates for each comparison, with the one that decides last."""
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
        """Tell whether the events' effects differ, or one is clear and passes the margin."""
        each = [simultaneous(found, len(self.by_event)) for found in self.by_event.values()]
        return true_spread(list(self.by_event.values())).ci_low > 0 or any(
            abs(value) > margin and low * high > 0 for value, low, high in each
        )

    def widened(self, row: Any) -> Estimate:
        """Widen the estimate in a row, if there is one, for the moves and the scales."""
        found = UNKNOWN if row is None else Estimate(row.ate, row.ci_low, row.ci_high)
        return simultaneous(found, self.scales * len(self.comparison.measured.moves))

    @property
    def decimals(self) -> int:
        """The decimals that give two digits of the effect's interval, and at least two."""
        width = self.effect.ci_high - self.effect.ci_low
        return max(0 if width >= 10 else 2, 1 - math.floor(math.log10(width))) if width > 0 else 2

    def said(self, found: Estimate) -> str:
        """Write an estimate with its sign and its interval."""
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


def finding(scales: list[Found]) -> str:
    """Say what was found of a move on its scales, of which the last decides."""
    return " ".join([*_effect(scales), *_controls(scales[-1]), *_method(scales[-1])])


def _effect(scales: list[Found]) -> Iterator[str]:
    found = scales[-1]
    measured, level = (
        found.comparison.measured,
        number(found.main.baseline, f"z,.{found.decimals}f"),
    )
    yield (
        f"With {found.move}, {measured.outcome_in_words} changes by {found.said(found.effect)}, "
        f"from {'a share' if measured.is_yes_or_no else 'an average'} of {level} without it."
    )
    if len(scales) > 1:
        other = scales[0].said(scales[0].effect)
        yield (
            "That is with extreme values damped, as the outcome has a heavy tail. Its plain mean "
            f"changes by {other}."
            if found.comparison.damping
            else f"The outcome has a heavy tail. With extreme values damped, it changes by {other}."
        )
    if found.is_corrected:
        naive = found.said(found.widened(found.naive))
        yield f"This is corrected with people's labels. Uncorrected, it is {naive}."
    if found.differs_by_event():
        (lowest, low), *_, (highest, high) = sorted(found.by_event.items(), key=lambda e: e[1])
        yield (
            f"The effect differs between events, from {found.said(low)} in {lowest} to "
            f"{found.said(high)} in {highest}."
        )


def _controls(found: Found) -> Iterator[str]:
    if not np.isnan(found.control.value):
        has_times = found.comparison.measured.posts.time.notna().any()
        earlier = "earlier posts" if has_times else "posts no deeper in the thread"
        control = found.said(found.control)
        yield f"For {earlier}, which the move cannot affect, the difference is {control}."
    if found.naive.robustness_of_interval > 0:
        yield (
            f"A hidden cause would have to explain {number(found.naive.robustness, '.0%')} of what "
            "is unexplained in both the move and the outcome, to account for the "
            f"{'uncorrected ' * found.is_corrected}effect."
        )


def _method(found: Found) -> Iterator[str]:
    comparison, topics = found.comparison, found.comparison.measured.topics
    yield f"The posts that are compared are alike in {found.adjusted_for}."
    words = topics.move_words[found.move] if topics else []
    if words and TOPIC in found.adjusted_for:
        quoted = listed(
            f"'{word}'" for word in sorted(words, key=str.isalpha, reverse=True)[:MOST_QUOTED]
        )
        yield f"Words that give the move away, such as {quoted}, are no part of the topic."
    if comparison.design.further[found.move].revealing:
        yield "Parts of the text that give the move away are not adjusted for."
    measured = comparison.measured
    for name in dict.fromkeys([found.move, *[measured.outcome] * (not measured.is_from_trees)]):
        if (empty := measured.values[name][measured.posts.depth > 0].isna().mean()) >= MANY_EMPTY:
            yield f"{empty:.0%} of the replies have no value of {name}, and are left out."
    if found.naive.clipped >= 0.01:
        yield f"{found.naive.clipped:.0%} of the posts have none to compare with, and are left out."
    threads = comparison.groupings(comparison.compared(found.move))[0]
    if (is_capped := capped_weights(threads) < 0.5).any():
        yield (
            f"{is_capped.mean():.0%} of the posts are in "
            f"{counted(len(set(threads[is_capped])), 'thread')}, and no thread counts for more "
            f"than {MOST_SHARE:.0%}."
        )
