from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.segmented import (
    CUBIC,
    LINE,
    bootstrap_breakpoints,
    breakpoint_test,
    fit_segmented,
)
from undertone.status import Status


def test_planted_breakpoints_are_recovered_from_right_and_wrong_answers(rng):
    x = rng.random(8000)
    correct = rng.random(8000) < np.interp(x, [0, 0.3, 0.6, 1], [0.9, 0.9, 0.2, 0.5])
    fit = fit_segmented(x, correct.astype(float), min_share=0.1)
    assert (fit.b1, fit.b2) == pytest.approx((0.3, 0.6), abs=0.03)
    assert fit.predict(np.array([0.1, 0.6, 1])) == pytest.approx([0.9, 0.2, 0.5], abs=0.05)


def test_the_fit_equals_trying_every_pair(rng):
    x, y = rng.integers(0, 12, 120) / 12, rng.normal(size=120)
    tried = {}
    for b1, b2 in combinations(np.unique(x)[1:], 2):
        if min((x <= b1).sum(), ((x > b1) & (x <= b2)).sum(), (x > b2).sum()) >= 18:
            design = np.column_stack([x**0, x, (x - b1).clip(0), (x - b2).clip(0)])
            tried[b1, b2] = np.linalg.lstsq(design, y)[1][0]
    fit = fit_segmented(x, y, min_share=0.15)
    assert (fit.b1, fit.b2) == min(tried, key=tried.get)
    assert fit.rss == pytest.approx(min(tried.values()))


@pytest.mark.parametrize(
    ("x", "y", "status"),
    [
        (np.arange(50.0), np.ones(50), Status.CONSTANT),
        (np.arange(9.0), np.arange(9.0), Status.TOO_FEW),
        (np.arange(60.0) % 3, np.arange(60.0), Status.TOO_FEW),
        (np.empty(0), np.empty(0), Status.TOO_FEW),
    ],
)
def test_no_break_is_fitted_where_none_can_be(x, y, status):
    assert fit_segmented(x, y, min_share=0.1) is status


def answers(rng, curve, posts=200):
    """Three items to a post, which share their place and much of their luck."""
    post = np.repeat(np.arange(posts), 3)
    x = (rng.random(posts)[post] + 0.1 * rng.random(len(post))) / 1.1
    luck = np.where(rng.random(len(post)) < 0.7, rng.random(posts)[post], rng.random(len(post)))
    return x, (luck < curve(x)).astype(float), post


def straight(x):
    return 0.9 - 0.6 * x


def arched(x):
    return 0.3 + 2.2 * (x - 0.55) ** 2


def logistic(x):
    return 1 / (1 + np.exp(6 * (x - 0.5)))


def broken(x):
    return np.interp(x, [0, 0.4, 0.55, 1], [0.9, 0.9, 0.15, 0.3])


def rejected(curve, degree, rng, sets=200):
    tests = (
        breakpoint_test(*answers(rng, curve), 0.1, Bootstrap(rng, 199), degree) for _ in range(sets)
    )
    return sum(test.p <= 0.05 for test in tests)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "degree"), [(straight, LINE), (arched, CUBIC), (logistic, CUBIC)]
)
def test_without_a_break_200_data_sets_are_rejected_at_the_nominal_rate(curve, degree, rng):
    assert 3 <= rejected(curve, degree, rng) <= 19  # the central 99% of Binomial(200, 0.05)


def test_a_line_is_seldom_taken_for_a_break(rng):
    assert rejected(straight, LINE, rng, 40) <= 6  # the 99th percentile of Binomial(40, 0.05)


def test_a_smooth_curve_fools_the_test_of_a_line_and_a_break_is_found_by_both(rng):
    counts = [
        rejected(*case, rng, 20) for case in [(arched, LINE), (broken, LINE), (broken, CUBIC)]
    ]
    assert min(counts) >= 15


def test_the_gain_and_a_null_draw_equal_refitting_from_scratch(rng):
    x, y, post = answers(rng, broken, 40)
    line = np.polyval(np.polyfit(x, y, 1), x)
    signs = np.random.default_rng(1).choice([-1.0, 1.0], size=(1, 40))[0]
    plain = [
        np.polyfit(x, drawn, 1, full=True)[1][0] - fit_segmented(x, drawn, 0.1).rss
        for drawn in (y, line + signs[post] * (y - line))
    ]
    test = breakpoint_test(x, y, post, 0.1, Bootstrap(np.random.default_rng(1), 1), LINE)
    assert [test.gain, *test.null_gains] == pytest.approx(np.array(plain) / (len(y) * y.var()))
    (spread,) = bootstrap_breakpoints(x, y, post, 0.1, Bootstrap(rng, 2))
    assert spread.gain.value == pytest.approx(test.gain)


def test_outcomes_that_are_bootstrapped_together_get_what_each_would_alone(rng):
    x, y, post = answers(rng, broken, 40)

    def spreads(outcomes):
        found = bootstrap_breakpoints(
            x, outcomes, post, 0.1, Bootstrap(np.random.default_rng(1), 9)
        )
        return np.array([astuple(spread) for spread in found])

    other = rng.normal(size=len(x))
    alone = np.vstack([spreads(y), spreads(other)])
    assert spreads(np.column_stack([y, other])) == pytest.approx(alone)


def test_the_breakpoints_intervals_hold_the_planted_ones_and_are_short(rng):
    spreads = [
        bootstrap_breakpoints(*answers(rng, broken), 0.1, Bootstrap(rng, 100))[0] for _ in range(20)
    ]
    for name, planted in {"b1": 0.4, "b2": 0.55}.items():
        _, low, high = np.transpose([getattr(spread, name) for spread in spreads])
        assert ((low <= planted) & (planted <= high)).sum() >= 17
        assert np.median(high - low) < 0.2
