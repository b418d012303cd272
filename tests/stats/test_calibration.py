import numpy as np
import pytest
from scipy.special import expit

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
