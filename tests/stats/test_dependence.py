"""Means and slopes of rows that share clusters, against statsmodels and planted truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

from undertone.stats.dependence import Dependence
from undertone.stats.partial import partial_slope


@pytest.mark.parametrize(("hits", "n"), [(0, 8), (3, 10), (40, 40), (170, 600)])
@pytest.mark.parametrize("tests", [1, 3])
def test_a_share_of_independent_rows_has_wilsons_interval(hits, n, tests):
    found = Dependence().mean(np.arange(n) < hits, tests=tests)
    expected = proportion_confint(hits, n, 0.05 / tests, "wilson")
    assert found == pytest.approx((hits / n, *expected), abs=0.2 / n)


def test_a_mean_covers_under_three_groupings_that_cross(rng):
    groupings, covered = [rng.integers(0, size, 600) for size in (25, 40, 300)], 0
    for _ in range(200):
        shift = sum(rng.normal(size=600)[clusters] for clusters in groupings)
        _, low, high = Dependence(groupings).mean(shift + rng.normal(size=600) > 0)
        covered += low < 0.5 < high
    assert 184 <= covered < 200


def test_rows_of_one_cluster_have_no_interval():
    assert np.isnan(Dependence([np.zeros(9, int)]).mean(np.arange(9) < 3).ci_low)


def test_the_partial_slope_is_that_of_a_regression_on_dummies(rng):
    curves, levels = rng.normal(size=(400, 2)), [rng.integers(0, size, 400) for size in (4, 9)]
    x = curves[:, 0] + levels[1] + rng.normal(size=400)
    y, clusters = 0.3 * x + levels[0] + rng.normal(size=400), np.arange(400) // 4
    design = np.column_stack([x, curves, *(pd.get_dummies(each).iloc[:, 1:] for each in levels)])
    fit = sm.OLS(y, sm.add_constant(design)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    collinear = np.column_stack([curves, curves.sum(axis=1), np.ones(400)])
    slope, spread = partial_slope(y, x, collinear, levels, Dependence([clusters]))
    assert slope == pytest.approx(fit.params[1])
    assert spread.variance**0.5 == pytest.approx(fit.bse[1], rel=0.02)
    assert np.isnan(partial_slope(y, 1.0 * levels[1], curves, levels, Dependence())[0])


def test_rows_that_are_alone_in_a_level_widen_no_interval(rng):
    levels, (x, y) = np.r_[np.arange(200) // 2, 100:700], rng.normal(size=(2, 800))
    paired, everything = (
        partial_slope(y[:n], x[:n], np.ones((n, 1)), [levels[:n]], Dependence()) for n in (200, 800)
    )
    assert (everything[0], *everything[1]) == pytest.approx((paired[0], *paired[1]))
