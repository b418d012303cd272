import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from undertone.stats.crossed import crossed_mean
from undertone.stats.paired import change_at_no_shift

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
