import numpy as np
import pytest
from scipy.special import expit

from undertone.stats.aipw import aipw
from undertone.stats.calibration import best_threshold, calibration_error, fit_platt


def test_platt_scaling_undoes_a_planted_distortion(rng):
    odds = rng.normal(-1, 1.5, 20_000)
    positive, stated = rng.random(20_000) < expit(odds), expit(0.5 * odds + 1)
    platt = fit_platt(stated, positive)
    assert (platt.slope, platt.intercept) == pytest.approx((2, -2), abs=0.1)
    assert (
        calibration_error(platt(stated), positive)
        < 0.015
        < 0.2
        < calibration_error(stated, positive)
    )


def test_the_calibration_error_on_worked_values():
    stated, positive = np.array([0.1, 0.1, 0.95, 1]), np.array([0, 1, 1, 0])
    assert calibration_error(stated, positive) == pytest.approx((0.8 + 0.95) / 4)


@pytest.mark.parametrize(
    ("most", "expected"), [(1, (0.2, 0.75)), (0.5, (0.9, 0.5)), (0, (0.9, 0.5))]
)
def test_the_threshold_has_the_best_f1_within_its_coverage(most, expected):
    probability, positive = np.array([0.9, 0.8, 0.7, 0.3, 0.2, 0.1]), np.array([1, 0, 0, 1, 1, 0])
    assert best_threshold(probability, positive, most) == pytest.approx(expected)


@pytest.mark.parametrize("wrong", ["outcome", "propensity"])
def test_aipw_is_right_when_either_of_its_models_is(wrong, rng):
    x = rng.uniform(-1.5, 1.5, 40_000)
    treated = rng.random(len(x)) < expit(x + (wrong == "propensity") * (x**2 - 1))
    outcome = treated + x + (wrong == "outcome") * np.exp(x) + rng.normal(size=len(x))
    fit = aipw(x[:, None], treated, outcome, np.arange(len(x)) % 5)
    assert fit.scores.mean() == pytest.approx(1, abs=0.04)
    assert outcome[treated].mean() - outcome[~treated].mean() > 1.5


def test_aipw_reports_no_overlap_and_refuses_an_empty_arm(rng):
    x, folds = rng.normal(size=(2000, 1)), np.arange(2000) % 5
    assert aipw(x, x[:, 0] > 0, x[:, 0], folds).clipped > 0.6
    assert aipw(x, x[:, 0] > 9, x[:, 0], folds) is None
