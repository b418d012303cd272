import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_auc_score

from undertone.stats.association import auc, cohens_d, pearson_r
from undertone.stats.classification import macro_f1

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
