"""The sampler and the corrected regression, against planted truths."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from undertone.stats import prediction
from undertone.stats.agreement import advantages, krippendorff_alpha
from undertone.stats.dependence import Dependence
from undertone.stats.regression import Guess, Rows, corrected_regression
from undertone.stats.sampling import chances, draw, draw_weights


@pytest.mark.parametrize("count", [30, 150])
def test_a_units_chance_is_how_often_it_is_drawn_in_two_rounds(rng, count):
    weights, counts, stated = np.resize([0.2, 1, 5], 300), np.zeros(300), []
    for _ in range(400):
        first = draw(weights, count // 3, rng)
        left = np.where(np.isin(np.arange(300), first), np.nan, weights)
        counts[drawn := np.r_[first, draw(left, count - len(first), rng)]] += 1
        stated.append(chances(weights[drawn], 300)[weights[drawn] == 5][0])
    assert np.mean(stated) == pytest.approx(counts[2::3].mean() / 400, rel=0.1)
    assert counts.sum() == 400 * count


def test_weights_follow_the_root_of_the_variance_and_spare_no_unit():
    assert draw_weights(np.array([0.0, 1, 4])).tolist() == [0.15, 1, 1.85]
    assert draw_weights(np.zeros(2)).tolist() == [1, 1]


def test_a_labelled_unit_is_predicted_without_its_own_label(rng, monkeypatch):
    monkeypatch.setattr(prediction, "PENALTIES", np.array([3.0]))
    features, rows = rng.normal(size=(40, 3)), np.arange(20)
    features /= features[rows].std(axis=0)
    true, weights = features[rows, 0] + rng.normal(size=20), np.resize([0.5, 1.5], 20)
    found = prediction.cross_fitted(true, features, rows, weights=weights)
    for unit in (0, 1, 30):
        others = rows != unit
        ridge = Ridge(3).fit(features[rows][others], true[others], weights[others])
        assert found[unit] == pytest.approx(ridge.predict(features[[unit]])[0])


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_an_interval_covers_a_share_however_wrong_the_guesses_are(rng, share):
    true, ones = (np.arange(5000) < share * 5000) * 1.0, np.ones((5000, 1))
    guess = Guess([Rows(ones, np.where(np.arange(5000) % 2, true, 0), ones[:, 0])])
    weights, covered = draw_weights(0.01 + guess.forms[0].y), []
    for _ in range(300):
        at = draw(weights, 100, rng)
        rows = Rows(ones[at], true[at], 1 / chances(weights[at], 5000))
        extremes = Guess([rows._replace(weights=ones[at, 0])], 0.25)
        ((_, low, high),) = corrected_regression(rows, at, guess, extremes, Dependence()).estimates
        covered.append(low <= share <= high)
    assert np.mean(covered) >= 0.93


def test_alpha_is_that_of_a_case_worked_by_hand():
    # Of 9 labels, 4 are 0, 3 are 1 and 2 are 3. Only the last two items have differing pairs.
    labels = pd.DataFrame([[0, 0, None], [1, 1, None], [0, 1, None], [3, 3, 0], [3, None, None]])
    assert krippendorff_alpha(labels, False) == pytest.approx(1 - 8 * (2 + 4 / 2) / (2 * 26))
    assert krippendorff_alpha(labels, True) == pytest.approx(1 - 8 * (2 + 36 / 2) / (2 * 108))


def test_a_coder_is_set_against_the_model_by_the_other_coders_alone():
    labels = pd.DataFrame({"a": [1, 1, 1, 1], "b": [1, 0, 0, None], "c": [1, 0, 1, None]})
    found = advantages(labels, pd.Series([0, 0, 0, 0]), False)
    np.testing.assert_array_equal(found.a, [-1, 1, 0, np.nan])
