import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from undertone.stats.clustered import clustered_slope, crossed_mean
from undertone.stats.paired import change_at_no_shift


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


ROWS, COLUMNS = np.indices((30, 8)).reshape(2, -1)


def draw(rng, rows, columns, by_row, by_column):
    effects = rng.normal(0, by_row, rows.max() + 1), rng.normal(0, by_column, columns.max() + 1)
    return effects[0][rows] + effects[1][columns] + rng.normal(size=len(rows))


@pytest.mark.parametrize("shifted", [False, True])
def test_it_equals_statsmodels_two_way_clustering(shifted, rng):
    values, shift = draw(rng, ROWS, COLUMNS, 1, 1), rng.normal(2, 1, len(ROWS))
    design = sm.add_constant(shift) if shifted else np.ones(len(ROWS))
    groups = {"groups": np.column_stack([ROWS, COLUMNS])}
    theirs = sm.OLS(values, design).fit(cov_type="cluster", cov_kwds=groups)
    value, low, high = crossed_mean(values, ROWS, COLUMNS, shift if shifted else None)
    assert value == pytest.approx(change_at_no_shift(values, shift * shifted))
    assert (high - low) / 2 == pytest.approx(stats.t.ppf(0.975, 7) * theirs.bse[0])


@pytest.mark.parametrize("spreads", [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_it_covers_when_each_column_has_a_few_rows(spreads, rng):
    rows = np.repeat(np.arange(50), 2)
    columns = 2 * (rows % 10) + np.arange(100) % 2
    found = [crossed_mean(draw(rng, rows, columns, *spreads), rows, columns) for _ in range(300)]
    assert 0.92 < np.mean([low < 0 < high for _, low, high in found]) < 0.995


def test_one_column_has_no_interval_and_a_constant_shift_no_value():
    value, low, _ = crossed_mean([1, 2, 6], ["a", "b", "c"], [0, 0, 0])
    assert (value, math.isnan(low)) == (pytest.approx(3), True)
    assert math.isnan(crossed_mean([1, 2, 6], [0, 1, 2], [0, 1, 0], [4, 4, 4]).value)
    assert math.isnan(crossed_mean([], [], []).value)
