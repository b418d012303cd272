import math

import numpy as np
import pytest

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.repeats import widen_for_seeds


def width(estimate):
    return estimate.ci_high - estimate.ci_low


def test_the_interval_of_a_mean_is_the_normal_one(rng):
    values = rng.normal(size=400)
    assert width(Bootstrap(rng, 4000).mean(values)) == pytest.approx(3.92 * values.std() / 20, 0.06)


def test_clustered_intervals_cover_the_truth_where_plain_ones_do_not(rng, bootstrap):
    clusters, clustered, plain = np.repeat(np.arange(50), 10), 0, 0
    for _ in range(200):
        values = rng.normal(size=50)[clusters] + rng.normal(size=500, scale=0.3)
        by_cluster, by_row = bootstrap.mean(values, clusters), bootstrap.mean(values)
        clustered += by_cluster.ci_low < 0 < by_cluster.ci_high
        plain += by_row.ci_low < 0 < by_row.ci_high
    assert 180 <= clustered <= 198
    assert plain < 130


def test_the_quick_mean_equals_the_general_bootstrap(rng):
    values, clusters = rng.normal(size=60), rng.choice(list("abcdefghij"), 60)
    quick = Bootstrap(np.random.default_rng(1), 200).mean(values, clusters)
    plain = Bootstrap(np.random.default_rng(1), 200).statistic(np.mean, values, clusters=clusters)
    assert quick == pytest.approx(plain)


@pytest.mark.parametrize("seed_spread", [0.03, 1])
def test_an_interval_over_threads_and_three_seeds_covers_the_truth(seed_spread, rng, bootstrap):
    threads, covered = np.repeat(np.arange(60), 3), 0
    for _ in range(300):
        values = rng.normal(size=(60, 1)) + rng.normal(size=3, scale=seed_spread)
        estimate = widen_for_seeds(bootstrap.mean(values.ravel(), threads), values.mean(axis=0))
        covered += estimate.ci_low < 0 < estimate.ci_high
    assert 0.92 <= covered / 300 <= 0.99


def test_too_little_data_gives_no_interval(bootstrap):
    estimate = bootstrap.mean([1, 3], clusters=["a", "a"])
    assert estimate.value == 2
    assert math.isnan(estimate.ci_low)
    assert math.isnan(bootstrap.statistic(np.mean, [4.0]).ci_high)
    assert math.isnan(bootstrap.mean([]).value)
    assert math.isnan(bootstrap.statistic(np.mean, []).value)
