from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from undertone.stats.classification import auc
from undertone.stats.importance import cluster_folds, held_out_ranks, shapley_r2


def test_shapley_parts_equal_averaging_over_every_order(rng):
    x = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 3))
    y = x @ [1, 0.5, 0] + rng.normal(size=80)
    plain = np.zeros(3)
    for order in map(list, permutations(range(3))):
        r2 = [
            LinearRegression().fit(x[:, order[:n]], y).score(x[:, order[:n]], y) for n in (1, 2, 3)
        ]
        plain[order] += np.diff(r2, prepend=0) / 6
    assert shapley_r2(np.cov(x.T, y)) == pytest.approx(plain, abs=1e-6)


def test_a_constant_feature_has_no_part(rng):
    x = rng.normal(size=50)
    assert shapley_r2(np.cov([x, np.ones(50), 2 * x])) == pytest.approx([1, 0], abs=1e-6)


def test_useless_features_are_at_chance_and_a_shift_of_one_sd_at_its_known_auc(rng):
    outcome = rng.random(4000) < 0.3
    folds = cluster_folds(np.arange(4000), rng)
    useless, shifted = np.ones((4000, 1)), (rng.normal(size=4000) - outcome)[:, None]
    assert auc(held_out_ranks(useless, outcome, folds), outcome) == 0.5
    assert auc(held_out_ranks(shifted, outcome, folds), outcome) == pytest.approx(0.760, abs=0.02)
    assert held_out_ranks(shifted, np.arange(4000) == 0, folds) is None
