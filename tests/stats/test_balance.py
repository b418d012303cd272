import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from undertone.stats.balance import MOST_SHARE, Balance, capped_weights
from undertone.stats.confounders import Confounders


def slope(balance, treated, outcome):
    contrast = balance.contrasts(treated[:, None])[:, 0]
    return contrast @ outcome / (contrast @ treated)


def test_without_categories_it_is_weighted_least_squares(rng):
    x, weights, rows = rng.normal(size=(300, 4)), rng.uniform(1, 5, 300), np.arange(300)
    treated, outcome = (rng.normal(size=300) + x[:, 0] for _ in range(2))
    balance = Balance(x[:, :2], Confounders(rows, {"more": x[:, 1:]}), rows, weights)
    expected = sm.WLS(outcome, sm.add_constant(np.c_[treated, x]), weights).fit().params[1]
    assert slope(balance, treated, outcome) == pytest.approx(expected, rel=1e-4)


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(1, 2))
def test_no_covariate_or_category_moves_the_estimate(seed, kinds):
    rng = np.random.default_rng(seed)
    x, codes = rng.normal(size=(400, 3)), rng.integers(40, size=(kinds, 400))
    further = Confounders(rng.random(400), groups={str(n): each for n, each in enumerate(codes)})
    balance = Balance(x, further, rng.integers(30, size=400), rng.uniform(1, 3, 400))
    treated = (rng.random(400) < 0.3) * 1.0
    outcome = 2 * treated + x @ [1, -2, 3] + rng.normal(size=40)[codes].sum(axis=0)
    assert slope(balance, treated, outcome) == pytest.approx(2, abs=1e-3)


def test_an_outcome_that_prompts_the_next_treatment_makes_up_no_effect(rng):
    outcome = rng.normal(size=(5000, 4)) + rng.normal(size=(5000, 1))
    treated = np.c_[rng.normal(size=5000), outcome[:, :-1]] > rng.normal(size=(5000, 4))
    people, order = np.divmod(np.arange(outcome.size), 4)
    t, y = treated.ravel() * 1.0, outcome.ravel()
    within = t - pd.Series(t).groupby(people).transform("mean")
    assert within @ y / (within @ t) < -0.15  # ordinary fixed effects
    balance = Balance(
        np.empty((len(t), 0)), Confounders(order, {}, {"a": people}), people, t * 0 + 1
    )
    assert slope(balance, t, y) == pytest.approx(0, abs=0.05)


@given(st.lists(st.integers(1, 3000), min_size=21, max_size=60))
def test_only_clusters_that_would_dominate_are_capped(sizes):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    totals = np.bincount(clusters, capped_weights(clusters))
    shares = totals / totals.sum()
    assert shares.max() <= MOST_SHARE + 1e-9
    assert (np.isclose(totals, sizes) | np.isclose(shares, MOST_SHARE)).all()


def test_a_set_is_kept_if_it_predicts_and_does_not_merely_reveal_the_treatment(rng):
    n, sets = 3000, {name: rng.normal(size=(3000, 5)) for name in ("cause", "idle", "same")}
    treated = (sets["cause"][:, 0] + 2 * rng.normal(size=n) > 0) * 1.0
    sets["same"][:, 0] += 3 * treated
    groups = {"idle groups": rng.integers(200, size=n), "authors": rng.integers(200, size=n)}
    outcome = rng.normal(size=200)[groups["authors"]] + rng.normal(size=n)
    candidates, rows = Confounders(np.arange(n), sets, groups), np.ones(n, bool)
    chosen = candidates.predictive(rows, np.empty((n, 0)), treated, outcome, ["same"])
    assert (chosen.names, chosen.revealing) == (["cause", "authors"], ["same"])
    outcome += sets["same"][:, 0]
    assert "same" in candidates.predictive(rows, np.empty((n, 0)), treated, outcome, ["same"]).names
