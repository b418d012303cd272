"""Our estimators beside the reference implementations, which `pip install '.[peers]'` adds."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.effects import Forum
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from support.moves import row_of

import undertone as ut
from undertone.stats.aipw import fit_aipw
from undertone.stats.correction import Sample

pytestmark = pytest.mark.e2e


def double_ml(x, treated, outcome):
    dml = pytest.importorskip("doubleml")
    data = dml.DoubleMLData.from_arrays(x, outcome, treated.astype(int))
    model = dml.DoubleMLIRM(
        data, LinearRegression(), LogisticRegression(), draw_sample_splitting=False
    )
    folds = np.arange(len(x)) % 5
    model.set_sample_splitting(
        [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(5)]
    )
    model.fit()
    return model.coef[0], model.se[0]


def assert_alike(ours, value, error, wider=0.05):
    assert ours[0] == pytest.approx(value, abs=error / 4)
    assert (ours[2] - ours[1]) / 2 == pytest.approx(1.96 * error, rel=wider)


def test_the_doubly_robust_effect_is_double_mls(rng):
    x = rng.normal(size=(10_000, 3))
    treated = rng.random(len(x)) < expit(0.6 * x[:, 0] - 0.5)
    outcome = treated * (1 + 0.5 * x[:, 0]) + x[:, 0] - x[:, 1] + rng.normal(size=len(x))
    ours = fit_aipw(x, treated, outcome, np.arange(len(x)), rng).effect()
    assert_alike(ours, *double_ml(x, treated, outcome))


def test_the_effect_of_a_move_is_double_mls(rng):
    forum = Forum(rng, (2,) * 8000)
    karma = forum.noise()
    posts = forum.confounded(0.6 * karma, 0.4, karma=karma).drop(columns=["text", "time"])
    row = row_of(ut.effects(posts, ["move"], "score", covariates=["karma"]), "aipw")
    roots, replies = posts[::2], posts[1::2]
    peer = double_ml(roots[["karma"]].to_numpy(), roots.move.to_numpy(), replies.score.to_numpy())
    assert_alike((row.ate, row.ci_low, row.ci_high), *peer)


@pytest.mark.parametrize("skill", [0.5, 1.5, 3])
def test_the_corrected_prevalence_is_ppis(rng, skill):
    ppi = pytest.importorskip("ppi_py")
    true = (rng.random(30_000) < 0.3) * 1.0
    said, known = (
        expit(skill * (2 * true - 1) + rng.normal(size=len(true))),
        np.arange(30_000) < 2000,
    )
    ours = Sample.of(known, np.ones(len(true)), np.arange(len(true))).mean(true, said[:, None])
    low, high = np.ravel(ppi.ppi_mean_ci(true[known], said[known], said[~known], alpha=0.05))
    assert_alike(ours, (low + high) / 2, (high - low) / 2 / 1.96, wider=0.1)


def test_the_corrected_effect_is_ppis_slope(rng):
    ppi = pytest.importorskip("ppi_py")
    x, known = rng.normal(size=(30_000, 1)), np.arange(30_000) < 2000
    treated = (rng.random(len(x)) < expit(0.5 * x[:, 0] - 0.5)) * 1.0
    true = 0.5 * treated + x[:, 0] + rng.normal(size=len(x))
    said, terms = true + 0.6 * rng.normal(size=len(x)), np.c_[treated, x, np.ones(len(x))]
    sample = Sample.of(known, np.ones(len(x)), np.arange(len(x)))
    ours = sample.effect(treated, pd.Series(true).where(known).to_numpy(), x, np.c_[said, treated])
    given = terms[known], true[known], said[known], terms[~known], said[~known]
    low, high = np.array(ppi.ppi_ols_ci(*given, alpha=0.05))[:, 0]
    assert ours.value == pytest.approx((low + high) / 2, abs=(high - low) / 8)
    assert 0.9 < (ours.ci_high - ours.ci_low) / (high - low) < 1.1
