import numpy as np
import pytest

from undertone.annotation.sici.rating import sici_of_scores
from undertone.papers.stance.analysis.raters import REWEIGHTED


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0] * 7, 0),
        ([4] * 7, 1),
        ([2] * 7, 0.5),
        ([4, 0, 0, 0, 0, 0, 0], 0.65 / 7 + 0.35),
        ([1, 2, 0, 3, 0, 1, 0], 0.425),
    ],
)
def test_worked_values(scores, expected):
    assert sici_of_scores(np.array(scores)) == pytest.approx(expected)


def test_reweighting_moves_the_mean_and_not_the_maximum():
    assert sici_of_scores(np.eye(7)[0] * 4, REWEIGHTED) == pytest.approx(0.65 * 1.5 / 8.5 + 0.35)


def test_range_and_monotonicity_on_all_78125_score_vectors():
    index = sici_of_scores(np.moveaxis(np.indices([5] * 7), 0, -1))
    assert (index.size, index.min(), index.max()) == (78_125, 0, 1)
    assert all((np.diff(index, axis=dimension) > 0).all() for dimension in range(7))
