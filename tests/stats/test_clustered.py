import numpy as np
import pytest
from scipy import stats

from undertone.stats.clustered import clustered_slope


def test_equal_clusters_give_students_interval_of_their_means(rng):
    values = rng.normal(size=(12, 7))
    found = clustered_slope(np.ones(values.size), values.ravel(), [np.arange(values.size) // 7])
    assert found[1:] == pytest.approx(
        stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    )


@pytest.mark.parametrize("sizes", [[10] * 40, [600] + [10] * 39])
def test_the_interval_covers_where_two_groupings_cross_or_one_cluster_dominates(rng, sizes):
    threads, covered = np.repeat(np.arange(40), sizes), []
    for _ in range(300):
        authors = rng.integers(30, size=len(threads))
        values = rng.normal(size=40)[threads] / 4 + rng.normal(size=30)[authors]
        values += rng.normal(size=len(threads))
        _, low, high = clustered_slope(np.ones(len(threads)), values, [threads, authors])
        covered.append(low < 0 < high)
    assert np.mean(covered) >= 0.92


def test_one_cluster_gives_no_interval(rng):
    assert np.isnan(clustered_slope(np.ones(9), rng.normal(size=9), [np.zeros(9, int)]).ci_low)
