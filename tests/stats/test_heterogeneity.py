import numpy as np
import pytest

from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.heterogeneity import true_spread


def measured(values, errors):
    return [Estimate(v, v - 1.96 * e, v + 1.96 * e) for v, e in zip(values, errors, strict=True)]


def test_two_distant_groups_have_half_the_interval_of_their_difference():
    reach = 1.96 * 0.01 * np.sqrt(2) / 2
    spread = true_spread([*measured([0.1, -0.1], [0.01, 0.01]), UNKNOWN])
    assert spread == pytest.approx((0.1, 0.1 - reach, 0.1 + reach), abs=1e-4)


def test_equal_groups_seldom_show_a_spread_however_unequal_their_errors(rng):
    errors = [0.01, 0.02, 0.3]
    spreads = [true_spread(measured(rng.normal(0.2, errors), errors)) for _ in range(400)]
    assert 0 < np.mean([spread.ci_low > 0 for spread in spreads]) < 0.05


def test_groups_that_agree_by_chance_do_not_rule_a_spread_out():
    spread = true_spread(measured([0.1, 0.1], [0.05, 0.05]))
    assert spread.value == spread.ci_low == 0
    assert spread.ci_high == pytest.approx(1.96 * 0.05 / np.sqrt(2), rel=0.01)


def test_one_group_has_no_spread():
    assert np.isnan(true_spread([*measured([0.1], [0.01]), UNKNOWN])).all()
