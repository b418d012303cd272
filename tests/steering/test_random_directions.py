import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.models.local.edits import Addition
from undertone.steering.random_directions import (
    MAX_TRIES,
    covariance_vectors,
    match_disturbance,
    share_out,
)

AXES = np.eye(3)
REAL = Addition(4, 2 * AXES[0])


def test_directions_follow_the_covariance_and_not_the_mean(rng):
    basis = np.linalg.qr(rng.normal(size=(3, 3))).Q
    activations = (rng.normal(size=(2000, 3)) * [3, 1, 0] + [0, 0, 50]) @ basis
    units = np.array(covariance_vectors(2000, activations, rng)) @ basis.T
    # In a plane, a normal draw's mean squared cosine with an axis is its share of the two σ.
    assert (units**2).mean(axis=0) == pytest.approx([3 / 4, 1 / 4, 0], abs=0.02)
    assert units.mean(axis=0) == pytest.approx(0, abs=0.05)


@given(st.integers(1, 60), st.integers(1, 12), st.integers(1, 5))
def test_every_prompt_has_as_many_directions_and_none_is_shared(prompts, groups, per_prompt):
    shares = share_out(prompts, groups * per_prompt, per_prompt)
    assert sorted(prompt for rows, _ in shares for prompt in rows) == list(range(prompts))
    assert [n for _, drawn in shares for n in drawn] == list(
        range(min(prompts, groups) * per_prompt)
    )
    assert all(rows and len(drawn) == per_prompt for rows, drawn in shares)


@pytest.mark.parametrize("curve", [np.square, np.sqrt, lambda x: np.log1p(x**2), lambda x: x**5])
def test_each_direction_is_scaled_to_the_real_ones_divergence(curve):
    def measure(edits):
        return np.array([curve(abs(edit.vector @ [1, 20, 0.05])) for edit in edits])

    matches = match_disturbance(measure, REAL, AXES[1:])
    assert [match.is_close for match in matches] == [True, True]
    assert measure([match.edit for match in matches]) == pytest.approx(curve(2), rel=0.1)
    assert [(m.edit.layer, m.edit.vector.nonzero()[0].item()) for m in matches] == [(4, 1), (4, 2)]


@pytest.mark.parametrize("ceiling", [0, 1, np.nan])
def test_a_direction_that_cannot_disturb_as_much_is_not_close(ceiling):
    asked = []

    def measure(edits):
        asked.append(len(edits))
        return np.array([ceiling if e.vector[1] else e.vector @ e.vector for e in edits])

    weak, fair = match_disturbance(measure, REAL, AXES[1:])
    assert (weak.is_close, fair.is_close) == (False, True)
    assert asked == [3] + [1] * (MAX_TRIES - 1) * (ceiling == 1)
