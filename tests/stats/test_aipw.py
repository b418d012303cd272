import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from undertone.stats.aipw import fit_aipw


def confounded(rng, n=4000, strength=1.0):
    x = rng.normal(size=(n, 2))
    return x, rng.random(n) < expit(strength * x[:, 0] - 1)


def fit(x, treated, outcome, rng, cluster_size=1):
    return fit_aipw(x, treated, outcome, np.arange(len(x)) // cluster_size, rng)


def test_a_numeric_effect_is_found_in_its_own_units_though_the_outcome_model_is_wrong(rng):
    x, treated = confounded(rng, 20_000, 0.6)
    outcome = 100 + 5 * treated + 10 * np.abs(x[:, 0] + 1) + rng.normal(size=len(x))
    assert outcome[treated].mean() - outcome[~treated].mean() > 8
    value, low, high = fit(x, treated, outcome, rng).effect()
    assert 4.5 < low < 5 < high < 5.5
    assert value == pytest.approx(5, abs=0.25)


def test_the_interval_covers_a_yes_or_no_effect_in_clusters(rng):
    covered = []
    for _ in range(40):
        x, treated = (np.repeat(part, 8, axis=0) for part in confounded(rng, 150))
        shared = np.repeat(rng.uniform(-0.25, 0.25, 150), 8)
        outcome = rng.random(len(x)) < 0.4 + 0.1 * treated + 0.1 * np.tanh(x[:, 0]) + shared
        _, low, high = fit(x, treated, outcome, rng, cluster_size=8).effect()
        covered.append(low < 0.1 < high)
    assert np.mean(covered) >= 0.9


def test_the_interval_covers_where_a_covariate_nearly_gives_the_treatment_away(rng):
    covered = []
    for _ in range(60):
        treated = rng.random(300) < 0.25
        x = rng.normal(size=(300, 6))
        x[:, 0] += 4 * treated
        _, low, high = fit(x, treated, treated + rng.normal(size=300), rng).effect()
        covered.append(low < 1 < high)
    assert np.mean(covered) >= 0.9


def test_units_without_overlap_are_trimmed_counted_and_have_no_say(rng):
    x, treated = confounded(rng, 6000, 0)
    never = np.arange(len(x)) < 2000
    x[:, 1], treated = never, treated & ~never
    found = fit(x, treated, np.where(never, 9, treated) + rng.normal(size=len(x)), rng)
    assert found.overlap[:3] == (4000, 2000, 0)
    assert found.overlap.effective_treated == pytest.approx(treated.sum(), rel=0.02)
    assert found.effect().value == pytest.approx(1, abs=0.08)


def test_a_rare_treatment_is_not_trimmed_away(rng):
    x, treated = rng.normal(size=(10_000, 2)), rng.random(10_000) < 0.01
    assert fit(x, treated, rng.random(10_000), rng).overlap.kept > 9900


def test_each_subgroup_has_its_own_effect(rng):
    x, treated = confounded(rng)
    upper = x[:, 1] > 0
    found = fit(x, treated, np.where(upper, 1, -1) * treated + rng.normal(size=len(x)), rng)
    assert [found.effect(rows).value for rows in (upper, ~upper)] == pytest.approx([1, -1], abs=0.2)
    assert np.isnan(found.effect(np.arange(len(x)) < 15)).all()


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(40, 150), st.sampled_from([0, 0.05, 0.5]))
def test_an_effect_on_a_probability_stays_possible_and_never_certain(seed, n, flipped):
    rng = np.random.default_rng(seed)
    x, treated = rng.normal(size=(n, 30)), np.arange(n) % 2 == 0
    value, low, high = fit(x, treated, treated ^ (rng.random(n) < flipped), rng).effect()
    assert np.isnan(value) or -1 <= low < value < high <= 1


def test_too_few_clusters_or_a_constant_outcome_give_no_estimate(rng):
    x, treated = confounded(rng, 900)
    assert fit(x, treated, rng.random(900), rng, cluster_size=100) is None
    assert fit(x, treated, np.ones(900), rng) is None
    assert fit(x[:0], treated[:0], [], rng) is None
    with pytest.raises(ValueError, match="finite outcome"):
        fit(x, treated, np.full(900, np.nan), rng)


def test_the_robustness_value_is_the_strength_of_a_confounder_that_made_the_whole_effect(rng):
    x, hidden = rng.normal(size=(40_000, 1)), rng.choice([-1, 1], 40_000)
    # With chances of 0.5 ± 0.2 it explains 4 · 0.2² = 0.16 of the weights, and so of the outcome.
    treated = rng.random(len(x)) < 0.5 + 0.2 * hidden
    outcome = hidden * np.sqrt(0.16 / 0.84**2) + rng.normal(size=len(x))
    found = fit(x, treated, outcome, rng)
    assert found.robustness_value(found.effect().value) == pytest.approx(0.16, abs=0.01)
    assert found.robustness_value(0) == 0
