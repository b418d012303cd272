import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import spearmanr

from undertone.stats.agreement import interval_alpha, ordinal_alpha, spearman_rho

_ = math.nan
# The worked example of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011).
PUBLISHED = np.transpose(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
)
RATINGS = arrays(float, (7, 3), elements=st.sampled_from([_, 0, 1, 2.5, 7]), fill=st.nothing())


def test_the_published_example_with_missing_ratings():
    assert interval_alpha(PUBLISHED) == pytest.approx(0.849, abs=5e-4)
    assert ordinal_alpha(PUBLISHED) == pytest.approx(0.815, abs=5e-4)


@given(RATINGS)
def test_alpha_equals_its_definition_over_pairs(ratings):
    units = [unit for row in ratings if len(unit := row[~np.isnan(row)]) > 1]
    values = [value for unit in units for value in unit]
    assume(len(set(values)) > 1)

    def disagreement(group):
        return sum((a - b) ** 2 for a, b in permutations(group, 2)) / (len(group) - 1)

    expected = 1 - sum(map(disagreement, units)) / disagreement(values)
    assert interval_alpha(ratings) == pytest.approx(expected)
    assert ordinal_alpha(ratings) == pytest.approx(ordinal_alpha(np.exp(ratings)))


@pytest.mark.parametrize("ratings", [np.ones((4, 2)), np.array([[1, _], [_, 2]]), np.empty((0, 2))])
def test_without_pairs_that_vary_there_is_no_alpha(ratings):
    assert math.isnan(interval_alpha(ratings))
    assert math.isnan(ordinal_alpha(ratings))


def test_spearman_with_ties(rng):
    x, y = rng.integers(5, size=(2, 40))
    assert spearman_rho(x, x + y) == pytest.approx(spearmanr(x, x + y).statistic)
