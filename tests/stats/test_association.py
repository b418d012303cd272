import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, roc_auc_score

from undertone.stats.association import (
    cohens_d,
    interval_alpha,
    ordinal_alpha,
    pearson_r,
    spearman_rho,
)
from undertone.stats.classification import auc, macro_f1

HIGH = np.array([True, True, True, False, False])


def test_cohens_d_by_hand():
    # Means 4 and 1; the squares are 8 and 2 over 3 degrees of freedom.
    assert cohens_d(np.array([2.0, 4, 6, 0, 2]), HIGH) == pytest.approx(3 / math.sqrt(10 / 3))


def test_pearson_r_by_hand():
    assert pearson_r(np.array([1.0, 2, 3]), np.array([1.0, 3, 2])) == pytest.approx(0.5)


def test_degenerate_cases_are_nan():
    assert np.isnan(cohens_d(np.ones(5), HIGH))
    assert np.isnan(cohens_d(np.arange(3.0), HIGH[1:4]))
    assert math.isnan(auc(np.arange(3.0), HIGH[:3]))
    assert math.isnan(pearson_r(np.ones(3), np.arange(3.0)))
    assert math.isnan(macro_f1([], [], "ab"))


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=30))
def test_auc_equals_scikit_learns_with_ties(rows):
    scores, high = map(np.array, zip(*rows, (1, True), (2, False), strict=True))
    assert auc(scores, high) == pytest.approx(roc_auc_score(high, scores))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc?")), max_size=30))
def test_macro_f1_equals_scikit_learns_with_unreadable_predictions(rows):
    gold, predicted = zip(*rows, ("a", "b"), strict=True)
    expected = f1_score(gold, predicted, labels=list("abc"), average="macro", zero_division=np.nan)
    assert macro_f1(gold, predicted, "abc") == pytest.approx(expected)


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
