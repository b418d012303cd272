"""Finds subgroups in which an event is more frequent than the rows' strata explain.

A subgroup meets one condition or two. Each half of the rows nominates a few, and the other half
tests them. The nominees' p-values are weighted by their promise, and go through Benjamini and
Hochberg's rule. So however many subgroups are searched, chance confirms one in few searches.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc, betaincinv, expit, logit, xlogy
from scipy.stats import false_discovery_control

from undertone.stats.dependence import Dependence
from undertone.stats.estimate import UNKNOWN, Estimate

FALSE_DISCOVERIES = 0.025  # as a 95% interval lies above the truth
SEEDS = 24  # conditions, each of which is paired with every other
SHORTLIST, NOMINEES = 200, 10
FEWEST_EVENTS = 4  # of a nominee, in its half
LEAST_GAIN = 2.0  # of the log-likelihood
SAME_ABOVE = 0.7  # Jaccard's index of two subgroups that count as one
LARGEST_LINKED = 1 / 3  # of the rows, that may have to stay in one half


class Events(NamedTuple):
    """Whether it `happened` in each row that is `counted`, with the rows' `strata` and clusters."""

    happened: np.ndarray
    counted: np.ndarray
    strata: np.ndarray
    dependence: Dependence


class Subgroup(NamedTuple):
    """A subgroup that was confirmed.

    Attributes:
        conditions: The positions of the one or two that its rows meet.
        members: Whether each row meets them.
        held_out: Whether each row is in the half that had no part in finding it.
    """

    conditions: tuple[int, ...]
    members: np.ndarray
    held_out: np.ndarray


def halves(groupings: Sequence[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
    """Flag a random half of the rows, so that those which share a cluster stay together.

    If the groupings link too many rows, the last of them is left out.
    """
    units = np.arange(rows)
    for kept in range(len(groupings), 0, -1):
        links = sparse.hstack([_indicators(each) for each in groupings[:kept]])
        graph = sparse.block_array([[None, links], [links.T, None]])
        linked = connected_components(graph, directed=False)[1][:rows]
        if np.bincount(linked).max() <= LARGEST_LINKED * rows:
            units = linked
            break
    sizes = np.bincount(units)
    order, is_second = rng.permutation(len(sizes)), np.empty(len(sizes), bool)
    is_second[order] = sizes[order].cumsum() - sizes[order] / 2 > rows / 2
    return is_second[units]


def excess(events: Events, members: np.ndarray, tests: int = 1) -> tuple[Estimate, float]:
    """Estimate by how much the members' rate exceeds that of their strata, with its p-value.

    The members' count is taken as binomial, at the size that gives it its variance under the
    strata and the clusters. Unlike a normal interval, that holds for a few rare events. The
    interval is Clopper and Pearson's, as one of so many `tests`.
    """
    rows = np.flatnonzero(events.counted)
    happened, is_in, strata = events.happened[rows] * 1.0, members[rows], events.strata[rows]
    if not (size := int(is_in.sum())):
        return UNKNOWN, 1.0
    expected, contrast = _means(happened, strata), is_in - _means(is_in * 1.0, strata)
    rate, usual, weights = happened[is_in].mean(), expected[is_in].mean(), np.square(contrast)
    if weights.sum() < 1e-9:  # the members are whole strata
        return Estimate(0.0, 0.0, 0.0), 1.0
    fellows = np.bincount(strata)[strata]
    variance = weights @ (expected * (1 - expected) * fellows / (fellows - 1).clip(min=1))
    trials = size**2 * (usual * (1 - usual) / variance if variance else 1 / weights.sum())
    if events.dependence.groupings:
        influence = contrast * (happened - expected)
        clustered = events.dependence.among(rows).spread(influence, weights).variance
        if math.isnan(clustered):
            return UNKNOWN._replace(value=rate - usual), 1.0
        trials /= max(1, clustered / (influence @ influence or 1))
    hits, misses, tail = rate * trials, (1 - rate) * trials, 0.025 / tests
    low = betaincinv(hits, misses + 1, tail) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - tail) if misses else 1
    chance = betainc(hits, misses + 1, usual) if hits else 1
    return Estimate(*(float(each - usual) for each in (rate, low, high))), float(chance)


class Search:
    """The conditions that some rows meet, ready to be searched for any event.

    Args:
        met: Whether each row meets each condition, as (rows, conditions).
        costs: The log of the number of conditions of each one's kind, which its gain must make up.
        is_second: Flags one half of the rows, as `halves` does.
    """

    def __init__(self, met: sparse.sparray, costs: np.ndarray, is_second: np.ndarray) -> None:
        self.by_row = sparse.csr_array(met, dtype=np.float32)
        self.by_condition, self.costs, self.is_second = self.by_row.tocsc(), costs, is_second

    def members(self, conditions: Sequence[int]) -> np.ndarray:
        """Flag the rows that meet all of some conditions."""
        return np.asarray(self.by_condition[:, list(conditions)].sum(axis=1) == len(conditions))

    def alike(self, group: Subgroup) -> list[int]:
        """List the other single conditions that nearly the same rows meet, the nearest first."""
        shared = self.by_row[np.flatnonzero(group.members)].sum(axis=0)
        nearness = shared / (np.diff(self.by_condition.indptr) + group.members.sum() - shared)
        near = np.argsort(-nearness, kind="stable")[: (nearness > SAME_ABOVE).sum()]
        return [int(each) for each in near if (each,) != group.conditions]

    def confirmed(self, events: Events, level: float = FALSE_DISCOVERIES) -> list[Subgroup]:
        """Find the distinct subgroups that one half nominates and the other confirms, in rank."""
        found: dict[tuple[int, ...], Subgroup] = {}
        for held_out in (self.is_second, ~self.is_second):
            if not (nominees := dict(self._nominees(events, events.counted & ~held_out))):
                continue
            groups = [Subgroup(each, self.members(each), held_out) for each in nominees]
            test = events._replace(counted=events.counted & held_out)
            chances = np.array([excess(test, group.members)[1] for group in groups])
            weights = np.array(list(nominees.values()))
            rates = false_discovery_control((chances * weights.mean() / weights).clip(max=1))
            is_real = (rates <= level / 2) & (chances < FALSE_DISCOVERIES)
            found = {
                g.conditions: g for g, real in zip(groups, is_real, strict=True) if real
            } | found
        return list(self._distinct(list(found.values()), events))

    def largest_excess(self, events: Events, least_share: float) -> Estimate:
        """Bound the excess of every condition that has at least a share of the counted rows.

        The upper end needs no correction for their number, as each of them must lie under it.
        """
        rows = np.flatnonzero(events.counted)
        happened, met = events.happened[rows] * 1.0, self.by_row[rows]
        expected = _means(happened, events.strata[rows])
        sizes, beyond, variances = (met.T @ v for v in (rows >= 0, happened - expected, expected))
        large = np.flatnonzero(sizes >= least_share * len(rows))
        reaches = (beyond + 2 * np.sqrt(variances + 1))[large] / sizes[large]
        tops = [self.members([each]) for each in large[np.argsort(-reaches)[:NOMINEES]]]
        if not tops:
            return UNKNOWN
        highs = [excess(events, members)[0].ci_high for members in tops]
        widened = excess(events, tops[np.argmax(highs)], len(large))[0]
        return widened._replace(ci_high=float(np.max(highs)))

    def _nominees(
        self, events: Events, counted: np.ndarray
    ) -> Iterator[tuple[tuple[int, ...], float]]:
        """Yield the conditions of some rows' most promising subgroups, each with its promise."""
        rows = np.flatnonzero(counted)
        if events.happened[rows].sum() < FEWEST_EVENTS or not len(self.costs):
            return
        happened, met = events.happened[rows], self.by_row[rows]
        expected = _means(happened * 1.0, events.strata[rows]).astype(np.float32)
        hit = met[happened]
        alone = _gains(hit.sum(axis=0), met.T @ expected, expected) - self.costs
        seeds = np.argsort(-alone, kind="stable")[:SEEDS]
        seen = (hit[:, seeds].T.tocsr() @ hit).toarray()
        usual = ((met[:, seeds] * expected[:, None]).T.tocsr() @ met).toarray()
        # A pair has one more chance to look good than its two conditions together.
        costs = self.costs[seeds, None] + self.costs + 1
        costs[np.arange(len(seeds)), seeds] = self.costs[seeds]
        best = np.argsort(costs - _gains(seen, usual, expected), axis=None, kind="stable")
        places, seconds = np.unravel_index(best[:SHORTLIST], costs.shape)
        firsts, costs = seeds[places], costs[places, seconds]
        used, at = np.unique([*firsts, *seconds], return_inverse=True)
        flags = met[:, used].T.astype(bool).toarray()
        members = flags[at[: len(firsts)]] & flags[at[len(firsts) :]]
        for _, (one, gain) in zip(
            range(NOMINEES), _in_turn(members, costs, happened, expected), strict=False
        ):
            conditions = tuple(sorted({int(firsts[one]), int(seconds[one])}))
            yield conditions, float(expit(gain - costs[one] - LEAST_GAIN))

    def _distinct(self, groups: Sequence[Subgroup], events: Events) -> Iterator[Subgroup]:
        """Keep those that the better ones do not explain."""
        if not groups:
            return
        happened = events.happened[events.counted]
        expected = _means(happened * 1.0, events.strata[events.counted])
        members = np.array([group.members[events.counted] for group in groups])
        costs = np.array([self.costs[list(group.conditions)].sum() for group in groups])
        yield from (groups[one] for one, _ in _in_turn(members, costs, happened, expected))


def _in_turn(
    members: np.ndarray, costs: np.ndarray, happened: np.ndarray, expected: np.ndarray
) -> Iterator[tuple[int, float]]:
    """Yield the best subgroup and its gain, expect its rate of its rows, and do so again.

    A subgroup that gains little then, or that has nearly the rows of an earlier one, is left out.
    """
    rows, sizes = members.astype(np.float32), members.sum(axis=1)
    seen, is_open = rows @ happened.astype(np.float32), np.ones(len(members), bool)
    while True:
        usual = rows @ expected.astype(np.float32)
        gains = _gains(seen, usual, expected)
        if not (is_open := is_open & (gains >= LEAST_GAIN)).any():
            return
        one = int(np.argmax(np.where(is_open, gains - costs, -np.inf)))
        yield one, float(gains[one])
        shared = rows @ rows[one]
        is_open &= shared <= SAME_ABOVE * (sizes + sizes[one] - shared)
        expected = expected.copy()
        for side in (members[one], ~members[one]):
            expected[side] = _shifted(expected[side], happened[side].sum())


def _shifted(chances: np.ndarray, total: float) -> np.ndarray:
    """Add the same to each chance's log-odds, so that they sum to `total`."""
    distinct, codes, counts = np.unique(chances, return_inverse=True, return_counts=True)
    odds = logit(distinct.astype(float).clip(1e-6, 1 - 1e-6))
    total = float(np.clip(total, 0.01, len(chances) - 0.01))
    return np.asarray(
        expit(odds + brentq(lambda by: counts @ expit(odds + by) - total, -40, 40))[codes]
    )


def _gains(seen: np.ndarray, usual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Give the log-likelihood that each subgroup gains by a higher rate of its own, or else 0.

    It is Poisson's, over the dispersion that the rows' `expected` rates give.
    """
    total = float(expected.sum(dtype=float))
    dispersion = float(expected @ (1 - expected)) / (total or 1)
    is_high = (seen >= FEWEST_EVENTS) & (seen > usual) & (usual > 0) & (dispersion > 0)
    inside, outside = seen[is_high].astype(float), (total - seen[is_high]).clip(min=0)
    gains = np.zeros(seen.shape)
    gains[is_high] = xlogy(inside, inside / usual[is_high]) + xlogy(
        outside, outside / (total - usual[is_high]).clip(min=1e-9)
    )
    return gains / (dispersion or 1)


def _means(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return np.asarray((np.bincount(strata, values) / np.bincount(strata).clip(min=1))[strata])


def _indicators(clusters: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(clusters)), (np.arange(len(clusters)), clusters)))
