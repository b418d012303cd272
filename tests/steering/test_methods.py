import numpy as np
import pytest
import scipy.linalg

from undertone.errors import InputError
from undertone.steering.fitting import fit_layer
from undertone.steering.methods import BUILT_IN, load_method


def fit(activations, high, method):
    return fit_layer(activations, high, 0, *load_method(method))


def test_the_three_methods_are_built_in():
    assert {"mean_difference", "pca", "logistic_regression"} <= set(BUILT_IN)


@pytest.mark.parametrize("method", BUILT_IN)
@pytest.mark.parametrize(("highs", "sign"), [(100, 1), (100, -1), (12, 1)])
def test_a_planted_direction_is_found_with_its_sign(method, highs, sign, rng):
    planted, high = sign * np.ones(16) / 4, np.arange(200) < highs
    # A residual stream lies far from the origin, which must not be taken for the direction.
    activations = (
        50 * rng.normal(size=16) + rng.normal(size=(200, 16)) + 6 * np.outer(high, planted)
    )
    direction = fit(activations, high, method)
    assert direction.vector @ planted > 0.9
    assert direction.sigma == pytest.approx((activations @ direction.vector).std(ddof=1), rel=1e-4)
    np.testing.assert_allclose(
        fit(activations * 1000, high, method).vector, direction.vector, atol=1e-3
    )


def test_pca_is_that_of_every_difference_between_a_high_and_a_low_item(rng):
    activations, high = rng.normal(size=(11, 5)), np.arange(11) < 4
    differences = (activations[high, None] - activations[~high]).reshape(-1, 5)
    expected = np.linalg.svd(differences).Vh[0]
    assert abs(fit(activations, high, "pca").vector @ expected) == pytest.approx(1)


def test_logistic_regression_discounts_a_noisy_dimension_and_the_mean_difference_does_not(rng):
    high = np.arange(400) < 200
    activations = rng.normal(size=(400, 2)) * [1, 5] + 3 * high[:, None]
    assert fit(activations, high, "logistic_regression").vector[0] > 0.95
    assert fit(activations, high, "mean_difference").vector[0] < 0.8


def test_a_users_method_is_oriented_and_cannot_change_the_data(rng):
    def careless(activations, labels):
        activations *= 0
        labels[:] = False
        return [-3, 0]

    activations, high = np.array([[2.0, 1], [0, 5]]), np.array([True, False])
    direction = fit(activations, high, careless)
    assert (direction.vector.tolist(), direction.method) == ([1, 0], "careless")
    assert direction.sigma == pytest.approx(2**0.5)


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (None, "NoneType"),
        (1.0, r"shape \(\)"),
        ([[1, 2]], r"shape \(1, 2\)"),
        ([1, 2, 3], r"must have the shape \(2,\)"),
        ([0, 0], "all zeros"),
        ([1, np.nan], "NaN"),
        ([1j, 1], "real numbers"),
    ],
)
def test_what_a_method_returns_is_checked(result, said):
    with pytest.raises(InputError, match=f"direction method '<lambda>'.*{said}"):
        fit(np.eye(2), np.array([True, False]), lambda *_: result)


def test_an_unknown_method_is_refused(tmp_path):
    (empty := tmp_path / "empty.py").touch()
    for method, said in {"PCA": "Name one of", 3: "type int", empty: "must define"}.items():
        with pytest.raises(InputError, match=said):
            load_method(method)


def test_pca_of_a_resample_avoids_the_driver_that_repeated_rows_can_stop(rng, monkeypatch):
    rows = rng.integers(200, size=200)
    high = rows < 100
    activations = rng.normal(size=(200, 576))[rows] + 9 * np.outer(high, np.eye(576)[0])

    svd = scipy.linalg.svd

    # Whether gesdd converges depends on the processor and its threads, so here it never does.
    def gesdd(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    def only_gesvd(*given, lapack_driver="gesdd", **more):
        chosen = svd if lapack_driver == "gesvd" else gesdd
        return chosen(*given, lapack_driver=lapack_driver, **more)

    monkeypatch.setattr(np.linalg, "svd", gesdd)
    monkeypatch.setattr("scipy.linalg.svd", only_gesvd)
    assert fit(activations, high, "pca").vector[0] > 0.8
