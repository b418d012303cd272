import numpy as np
import pytest

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.shares import Resamples, interval, largest


def test_a_mean_equals_the_plain_bootstrap_of_its_clusters(rng):
    values, clusters, among = rng.random(90), np.arange(90) // 3, rng.random(90) < 0.6
    first, second = (Bootstrap(np.random.default_rng(1), 200) for _ in range(2))
    plain = first.statistic(lambda v, kept: v[kept].mean(), values, among, clusters=clusters)
    assert interval(Resamples(clusters, second).mean(values, among)) == pytest.approx(plain)


def test_none_in_ten_has_jeffreys_upper_limit_and_four_give_nothing(rng):
    resamples, never = Resamples(np.arange(10), Bootstrap(rng, 20_000)), np.zeros(10, dtype=bool)
    assert interval(resamples.share(never, ~never)) == pytest.approx((0, 0, 0.217), abs=0.01)
    assert np.isnan(interval(resamples.share(never, np.arange(10) < 4))).all()


def test_the_best_of_fifteen_idle_methods_is_seldom_a_gain(rng):
    def seems_to_gain():
        resamples = Resamples(np.arange(100), Bootstrap(rng, 200))
        gains = np.array([resamples.mean(rng.normal(size=100), [True] * 100) for _ in range(15)])
        return largest(gains, 0.001).ci_low > 0, interval(gains[gains[:, 0].argmax()]).ci_low > 0

    simultaneous, picked = np.mean([seems_to_gain() for _ in range(200)], axis=0)
    assert simultaneous < 0.08 < 0.2 < picked


def test_a_noisy_loser_does_not_widen_the_best_and_no_interval_is_a_point(rng):
    idle, loser = np.zeros(500), np.r_[-0.5, rng.normal(-0.5, 0.05, 499)]
    assert largest(np.array([idle, loser]), 0.01) == pytest.approx((0, -0.02, 0.02), abs=0.002)


def test_a_difference_within_strata_undoes_simpsons_paradox(bootstrap):
    # Each cell is its stratum, whether it is in the first set, its hits and its size.
    cells = [(0, True, 9, 10), (0, False, 24, 30), (1, True, 12, 40), (1, False, 1, 10)]
    cells += [(2, True, 7, 7)]  # it has nothing to be compared with
    strata, first, hits = np.array(
        [(s, f, n < k) for s, f, k, size in cells for n in range(size)]
    ).T
    resamples = Resamples(np.arange(len(hits)), bootstrap)
    assert (resamples.share(hits, first) - resamples.share(hits, 1 - first))[0] < 0
    found = interval(resamples.difference_within(hits, first, 1 - first, strata))
    assert found.value == pytest.approx((7.5 * 0.1 + 8 * 0.2) / 15.5)
    assert found.ci_low < found.value < found.ci_high
    assert np.isnan(resamples.difference_within(hits, first, 1 - first, first)).all()
