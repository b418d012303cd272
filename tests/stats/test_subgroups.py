"""The search for subgroups, against known values and planted ones."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import binomtest

from undertone.stats.dependence import Dependence
from undertone.stats.label_noise import pooled_probabilities
from undertone.stats.subgroups import Events, Search, excess, halves

N = 2000


def events_of(happened, strata=None, clusters=None):
    strata = np.zeros(len(happened), int) if strata is None else strata
    return Events(happened, np.ones(len(happened), bool), strata, Dependence.of(clusters))


def search_of(met, rng):
    costs = np.full(met.shape[1], np.log(met.shape[1]))
    return Search(sparse.csr_array(met), costs, halves([], len(met), rng))


def test_a_small_subgroup_of_many_rows_gets_the_exact_binomial_test():
    rows = np.arange(200_000)
    happened, members = (rows % 10 == 0) | (rows < 5), rows < 40
    found, chance = excess(events_of(happened), members)
    exact = binomtest(8, 40, 0.1, "greater")
    assert chance == pytest.approx(exact.pvalue, rel=0.01)
    expected = [0.2, *binomtest(8, 40).proportion_ci()]
    assert np.add(found, 0.1) == pytest.approx(expected, abs=0.001)


def test_what_the_strata_explain_is_no_excess():
    strata = np.arange(N) % 2
    happened, members = (
        (strata == 1) & (np.arange(N) % 4 == 1),
        (strata == 1) & (np.arange(N) < 200),
    )
    assert excess(events_of(happened), members)[0].ci_low > 0
    assert excess(events_of(happened, strata), members)[0].value == 0
    assert excess(events_of(happened, strata), strata == 1) == ((0, 0, 0), 1)


def test_copies_of_a_row_add_no_evidence(rng):
    members = np.arange(400) < 60
    happened, copies = rng.random(400) < 0.2 + 0.2 * members, np.arange(400).repeat(5)
    once = excess(events_of(happened), members)[0]
    often = excess(events_of(happened[copies], clusters=copies), members[copies])[0]
    assert often == pytest.approx(once, abs=0.01)


def test_chance_confirms_nothing_among_a_thousand_conditions(rng):
    search = search_of(rng.random((600, 1000)) < 0.05, rng)
    found = [search.confirmed(events_of(rng.random(600) < 0.15)) for _ in range(40)]
    assert sum(map(bool, found)) <= 2


def test_a_planted_condition_and_a_planted_pair_are_each_found_once(rng):
    met = rng.random((4000, 60)) < 0.25
    met[:, 0] = rng.random(4000) < 0.06
    met[:, 1] = met[:, 0] & (rng.random(4000) < 0.9)
    search, planted = search_of(met, rng), met[:, 0] | (met[:, 7] & met[:, 9])
    found = search.confirmed(events_of(rng.random(4000) < 0.1 + 0.4 * planted))
    assert sorted(group.conditions for group in found) == [(0,), (7, 9)]
    assert [search.alike(group) for group in found if group.conditions == (0,)] == [[1]]


def test_no_large_condition_lies_above_the_bound(rng):
    met = rng.random((N, 30)) < rng.uniform(0.02, 0.4, 30)
    events = events_of(rng.random(N) < 0.2)
    highs = [excess(events, each)[0].ci_high for each in met.T if each.mean() >= 0.05]
    assert search_of(met, rng).largest_excess(events, 0.05).ci_high == max(highs)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(20, 300))
def test_the_halves_are_even_and_split_no_cluster(seed, authors):
    rng = np.random.default_rng(seed)
    author, thread = rng.integers(authors, size=600), rng.integers(3, size=600)
    is_second = halves([author, thread], 600, rng)
    assert not set(author[is_second]) & set(author[~is_second])
    assert is_second.mean() == pytest.approx(0.5, abs=0.05)


def test_pooling_undoes_a_lean_and_ignores_a_copy_and_noise(rng):
    true = rng.dirichlet([1, 1, 1], 6000)
    labels = (true.cumsum(axis=1) < rng.random((6000, 1))).sum(axis=1)
    leaning, noise = true**2 * [5, 1, 1], rng.dirichlet([1, 1, 1], 6000)
    leaning /= leaning.sum(axis=1, keepdims=True)
    systems = [each.__getitem__ for each in (leaning, leaning, noise)]
    assert np.abs(pooled_probabilities(systems, labels, 3) - true).mean() < 0.015
