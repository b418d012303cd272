import math

import numpy as np
import pytest

from undertone.stats.bootstrap import Bootstrap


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


def test_seeds_that_disagree_widen_the_interval(bootstrap):
    threads, seeds = np.repeat(np.arange(40), 3), np.tile([0, 1, 2], 40)
    assert width(bootstrap.mean(seeds, threads)) == 0
    assert width(bootstrap.mean(seeds, threads, repeats=seeds)) > 1


def test_too_little_data_gives_no_interval(bootstrap):
    estimate = bootstrap.mean([1, 3], clusters=["a", "a"])
    assert estimate.value == 2
    assert math.isnan(estimate.ci_low)
    assert math.isnan(bootstrap.statistic(np.mean, [4.0]).ci_high)
    assert math.isnan(bootstrap.mean([]).value)
    assert math.isnan(bootstrap.statistic(np.mean, []).value)
