from itertools import combinations

import numpy as np
import pytest

from undertone.stats.segmented import fit_segmented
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
