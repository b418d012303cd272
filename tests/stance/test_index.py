import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.stance.evidence import REWEIGHTED
from undertone.stance.index import sici


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([0] * 7, 0), ([4] * 7, 1), ([2] * 7, 0.5), ([4, 0, 0, 0, 0, 0, 0], 0.65 / 7 + 0.35)],
)
def test_worked_values(scores, expected):
    assert sici(np.array(scores)) == pytest.approx(expected)


def test_reweighting_moves_the_mean_and_not_the_maximum():
    assert sici(np.eye(7)[0] * 4, REWEIGHTED) == pytest.approx(0.65 * 1.5 / 8.5 + 0.35)


@given(st.lists(st.integers(0, 3), min_size=7, max_size=7), st.integers(0, 6))
def test_a_harder_dimension_raises_it_within_its_range(scores, dimension):
    assert 0 <= sici(np.array(scores)) < sici(scores + np.eye(7)[dimension]) <= 1
