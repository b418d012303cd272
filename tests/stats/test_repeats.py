import numpy as np
import pytest

from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.repeats import true_spread, widen_for_refits


@pytest.mark.parametrize("by_texts", [0, 0.2, 1])
def test_an_interval_covers_the_mean_over_training_sets(rng, by_texts):
    covered, widths = [], []
    for _ in range(400):
        own = rng.normal(0, by_texts) + rng.normal(size=48)
        refits = rng.normal(size=(48, 1)) + rng.normal(0, by_texts, 5) + rng.normal(size=(48, 5))
        reach = 1.96 / np.sqrt(48)
        _, low, high = widen_for_refits(
            Estimate(*own.mean() + np.array([0, -reach, reach])), refits
        )
        covered.append(low < 0 < high)
        widths.append((high - low) / 2)
    assert np.mean(covered) >= 0.93
    assert np.median(widths) < 1.45 * 1.96 * np.hypot(by_texts, 1 / np.sqrt(48))


def test_too_few_refits_or_scores_add_nothing():
    estimate = Estimate(1, 0, 2)
    for scores in (np.empty((0, 0)), [[1], [2]], [[1, 5], [np.nan, 2]]):
        assert widen_for_refits(estimate, scores) == estimate


def test_scattered_missing_scores_leave_the_widening_much_as_it_was(rng):
    scores = rng.normal(0, 0.1, (12, 1)) + rng.normal(0, 0.1, 16) + rng.normal(0, 0.05, (12, 16))
    whole = widen_for_refits(Estimate(0, 0, 0), scores).ci_high
    scores[range(12), range(12)] = np.nan  # no unit is complete
    assert widen_for_refits(Estimate(0, 0, 0), scores).ci_high == pytest.approx(whole, rel=0.1)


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
