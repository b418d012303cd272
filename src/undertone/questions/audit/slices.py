"""The slices of the items on which a system fails, or on which two systems differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.progress import progress
from undertone.questions.audit.conditions import all_of, conditions_of
from undertone.questions.audit.systems import SHARED, System
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import random_stream
from undertone.stats.dependence import Dependence
from undertone.stats.estimate import Estimate
from undertone.stats.subgroups import FALSE_DISCOVERIES, Events, Search, Subgroup, excess, halves

LARGE_SHARE = 0.05  # of the items, from which a slice that was not found is ruled out
MOST_LISTED, MOST_ALIKE = 2000, 3  # items of a slice, and other names for them
EXAMPLES = ["example_1", "example_2", "example_3"]
_INTERVAL = {"ci_low": ESTIMATE["ci_low"], "ci_high": ESTIMATE["ci_high"]}
_SHOWN = {"also": Nullable(TEXT), **dict.fromkeys(EXAMPLES, Nullable(TEXT))}
SLICES = Table(
    "The slices on which a system errs more than their gold labels explain. Each was found on one "
    "half of the items and confirmed on the other. `excess` is its error rate less that of its "
    "gold labels, on that other half. `also` has other conditions that nearly the same items meet.",
    key=("system", "slice"),
    columns={
        "system": TEXT,
        "slice": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["error_rate", "rest_error_rate", "excess"], NUMBER),
        **_INTERVAL,
        **_SHOWN,
    },
)
DIFFERENCES = Table(
    "The slices on which the system `worse` errs more than `better`, and by more than elsewhere. "
    "`difference` is that of their error rates, on the half of the items that confirmed the slice. "
    "Each system is compared with the most accurate one.",
    key=("worse", "better", "slice"),
    columns={
        **dict.fromkeys(["worse", "better", "slice"], TEXT),
        "n": INTEGER,
        **dict.fromkeys(
            ["error_rate", "better_error_rate", "rest_difference", "difference"], NUMBER
        ),
        **_INTERVAL,
        **_SHOWN,
    },
)
SLICE_ITEMS = Table(
    f"The items of each slice, or {MOST_LISTED:,} of them that are spread evenly.",
    key=("slice", "item_id"),
    columns={"slice": TEXT, "item_id": TEXT},
)


class Slice(NamedTuple):
    """A slice that was confirmed.

    Attributes:
        name: The conditions that its items meet.
        also: Other conditions that nearly the same items meet, if there are any.
        members: The positions of its items.
        system: The system that fails on it.
        rival: The system that does better, if the two are compared.
        n: How many of its items they answer.
        error_rate: The system's, on those.
        others: The system's error rate on the rest. With a rival, that one's error rate on the
            slice, and the difference between the two on the rest.
        excess: Its error rate less that of its gold labels or of the rival, on the held-out half.
        errors: The positions of three items that show it.
    """

    name: str
    also: str | None
    members: np.ndarray
    system: System
    rival: System | None
    n: int
    error_rate: float
    others: tuple[float, ...]
    excess: Estimate
    errors: np.ndarray


@dataclass(frozen=True)
class Slicer:
    """Searches some items, whose conditions have these `names`, for any system's slices."""

    names: list[str]
    search: Search
    described: pd.DataFrame

    @classmethod
    def of(
        cls, items: pd.DataFrame, described: pd.DataFrame, vectors: np.ndarray | None, seed: int
    ) -> "Slicer":
        """List the conditions of the `items`, and halve those, as `described_items` has them."""
        names, met, costs = conditions_of(items, vectors, seed)
        groupings = [described[name].to_numpy() for name in SHARED]
        is_second = halves(groupings, len(items), random_stream(seed, "audit_slices"))
        return cls(names, Search(met, costs, is_second), described)

    def errors_of(self, system: System) -> Events:
        """Lay a system's errors out over all the items."""
        wrong, answered = np.zeros((2, len(self.described)), bool)
        wrong[system.positions], answered[system.positions] = ~system.right, True
        clusters = Dependence([self.described[name].to_numpy() for name in system.shared])
        return Events(wrong, answered, self.described.gold.cat.codes.to_numpy(), clusters)

    def failures(self, system: System) -> Iterator[Slice]:
        """Find where a system errs more than the gold labels explain, best first."""
        events = self.errors_of(system)
        wrong, answered = events.happened, events.counted
        for group in self.search.confirmed(events):
            found = excess(events._replace(counted=answered & group.held_out), group.members)[0]
            rest = wrong[answered & ~group.members].mean()
            yield self._slice(group, system, None, events, (rest,), found, wrong)

    def ruled_out(self, system: System) -> Estimate:
        """Bound the excess of every large slice that has one condition."""
        return self.search.largest_excess(self.errors_of(system), LARGE_SHARE)

    def differences(self, systems: Sequence[System]) -> Iterator[Slice]:
        """Compare each system with the most accurate one, in both directions."""
        best = max(systems, key=lambda system: system.right.mean())
        for other in progress([one for one in systems if one is not best], "comparing", "system"):
            yield from self._between(other, best, FALSE_DISCOVERIES / 2 / (len(systems) - 1))

    def _between(self, first: System, second: System, level: float) -> Iterator[Slice]:
        """Only the items that just one gets right tell two systems apart, as in McNemar's test."""
        errors = {system.name: self.errors_of(system) for system in (first, second)}
        ones, others = errors.values()
        both, differ = ones.counted & others.counted, ones.happened != others.happened

        def chance(system: System, group: Subgroup, among: np.ndarray) -> float:
            return excess(errors[system.name]._replace(counted=among), group.members)[1]

        found = [
            (system, rival, group)
            for system, rival in [(first, second), (second, first)]
            for group in self.search.confirmed(
                errors[system.name]._replace(counted=both & differ), level
            )
        ]
        # A slice on which one is worse makes the other look worse on all the rest.
        unexplained = dict.fromkeys(errors, both & differ)
        for system, rival, group in sorted(
            found, key=lambda one: chance(one[0], one[2], both & differ)
        ):
            own, theirs = errors[system.name]._replace(counted=both), errors[rival.name].happened
            gap, inside = 1.0 * own.happened - theirs, both & group.members
            lead = own.dependence.among(tested := inside & group.held_out).mean(
                gap[tested], (-1, 1)
            )
            if lead.ci_low > 0 and chance(system, group, unexplained[system.name]) < level:
                unexplained[rival.name] &= ~group.members
                rates = theirs[inside].mean(), gap[both & ~inside].mean()
                yield self._slice(group, system, rival, own, rates, lead, both & (gap > 0))

    def _slice(
        self,
        group: Subgroup,
        system: System,
        rival: System | None,
        events: Events,
        others: tuple[float, ...],
        found: Estimate,
        shows_it: np.ndarray,
    ) -> Slice:
        name = all_of(self.names[n] for n in group.conditions)
        alike = [self.names[n] for n in self.search.alike(group)[:MOST_ALIKE]]
        wrong, members = (
            events.happened[events.counted & group.members],
            np.flatnonzero(group.members),
        )
        errors = spread_out(np.flatnonzero(group.members & shows_it), len(EXAMPLES))
        also, members = ", or ".join(alike) or None, spread_out(members, MOST_LISTED)
        return Slice(
            name, also, members, system, rival, len(wrong), wrong.mean(), others, found, errors
        )


def spread_out(positions: np.ndarray, count: int) -> np.ndarray:
    """Pick so many from the middles of equal parts, as neighbours in the alphabet are alike."""
    if len(positions) <= count:
        return positions
    return np.asarray(positions[((np.arange(count) + 0.5) * len(positions) / count).astype(int)])


def tabulate(found: Sequence[Slice], table: Table, items: pd.DataFrame) -> pd.DataFrame:
    """Make the table `SLICES` or `DIFFERENCES`."""
    rows = [
        (
            *(system.name for system in (each.system, each.rival) if system),
            *(each.name, each.n, each.error_rate, *each.others, *each.excess, each.also),
            *[*items.text.iloc[each.errors], None, None, None][: len(EXAMPLES)],
        )
        for each in found
    ]
    return pd.DataFrame(rows, columns=list(table.columns))


def slice_items(found: Sequence[Slice], items: pd.DataFrame) -> pd.DataFrame:
    """Make the table `SLICE_ITEMS`."""
    members = pd.Series({each.name: each.members for each in found}, dtype=object).explode()
    ids = items.item_id.iloc[members.to_numpy(int)].array
    return pd.DataFrame({"slice": members.index.astype("str"), "item_id": ids})
