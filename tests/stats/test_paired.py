import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, permutation_test

from undertone.stats import paired

# Darwin's maize, crossed minus self-fertilised, in eighths of an inch (Fisher 1935, section 21).
MAIZE = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48.0])


def test_the_permutation_test_gives_fishers_value(rng):
    assert paired.sign_flip_p(MAIZE, rng) == pytest.approx(1726 / 32768, abs=0.005)


def test_a_small_permutation_test_equals_counting_every_flip(rng):
    flips = np.array(list(product([-1, 1], repeat=9))) @ MAIZE[:9]
    assert paired.sign_flip_p(MAIZE[:9], rng) == pytest.approx(
        np.mean(abs(flips) >= sum(MAIZE[:9]))
    )


def test_wilcoxon_on_the_maize_and_on_zeros():
    assert paired.wilcoxon_p(np.append(MAIZE, 0)) == pytest.approx(0.0413, abs=1e-4)
    assert paired.wilcoxon_p(np.zeros(9)) == 1


def test_the_trend_test_equals_pages_formula_and_drops_a_unit_with_a_gap(rng):
    scores = rng.normal(size=(20, 5)) + 0.2 * np.arange(5)
    (n, k), ranks = scores.shape, scores.argsort().argsort() + 1
    statistic = ranks.sum(axis=0) @ np.arange(1, k + 1)
    z = (statistic - n * k * (k + 1) ** 2 / 4) / math.sqrt(n * (k**3 - k) ** 2 / (144 * (k - 1)))
    with_gap = np.vstack([scores, [9, math.nan, 0, 0, -9]])
    assert paired.page_trend_p(with_gap) == pytest.approx(norm.sf(z))
    assert paired.page_trend_p(scores[:, ::-1]) == pytest.approx(norm.cdf(z))
    assert math.isnan(paired.page_trend_p(scores[:, :2]))


def test_mcnemar_is_the_two_sided_sign_test():
    assert paired.mcnemar_p(9, 1) == paired.mcnemar_p(1, 9) == pytest.approx(22 / 1024)
    assert paired.mcnemar_p(0, 0) == paired.mcnemar_p(4, 4) == 1


def test_the_remainder_is_the_regressions_intercept(rng):
    shift, change = rng.normal(size=(2, 30)) + 3
    assert paired.change_at_no_shift(change, shift) == pytest.approx(
        np.polyfit(shift, change, 1)[1]
    )
    assert paired.change_at_no_shift(change, 0 * shift) == change.mean()
    assert math.isnan(paired.change_at_no_shift(change, 0 * shift + 2))


def test_the_detectable_effect_is_the_papers_at_fifty_prompts():
    assert paired.detectable_dz(50) == pytest.approx(0.404, abs=1e-3)
    assert paired.detectable_dz(3000) == pytest.approx(0.05116610085, rel=1e-8)
    assert paired.detectable_dz(3) > paired.detectable_dz(3000) > 0


@given(st.integers(0, 30), st.integers(0, 30))
def test_with_one_pair_in_each_cluster_it_is_mcnemars_test(gained, lost):
    net_gains = np.array([1] * gained + [-1] * lost + [0])
    assert paired.clustered_mcnemar_p(net_gains) == pytest.approx(paired.mcnemar_p(gained, lost))


def test_the_clustered_test_equals_flipping_every_clusters_sign(rng):
    net_gains = np.array([3, 2, -1, 4, 1, 0, -2, 1])
    assert paired.clustered_mcnemar_p(net_gains) == pytest.approx(
        paired.sign_flip_p(net_gains * 1.0, rng)
    )


def test_holm_on_worked_values():
    adjusted = paired.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
    assert np.isnan(paired.holm(np.full(2, np.nan))).all()


@pytest.mark.parametrize(("units", "error"), [(3, 1e-12), (14, 1e-12), (40, 0.03)])
def test_sign_flips_give_scipys_p(units, error, rng):
    differences = rng.normal(0.2, size=units).round(1)
    theirs = permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=19_999, rng=rng
    )
    assert paired.sign_flip_p(differences, rng) == pytest.approx(theirs.pvalue, abs=error)
