import numpy as np
import pytest

from undertone.stats.confounders import Confounders
from undertone.stats.correction import Sample
from undertone.stats.estimate import UNKNOWN


def test_with_every_label_it_is_the_plain_mean_whatever_the_model_says(rng):
    true = (rng.random(200) < 0.3).astype(float)
    sample = Sample.of(np.ones(200, bool), np.ones(200), np.arange(200))
    value, low, high = sample.mean(true, rng.normal(size=(200, 1)))
    assert value == pytest.approx(true.mean())
    assert (high - low) / 2 == pytest.approx(1.972 * true.std(ddof=1) / np.sqrt(200), rel=1e-3)


def test_intervals_cover_a_mean_and_an_effect_under_biased_labels_and_confounding(rng):
    covered, n = [], 1500
    for _ in range(30):
        x, clusters = rng.normal(size=(n, 1)), np.arange(n) // 10
        treated = (rng.random(n) < 0.3 + 0.2 * np.tanh(x[:, 0])).astype(float)
        outcome = treated + x[:, 0] + rng.normal(size=n)
        said = np.column_stack([treated + 0.3 * outcome + rng.normal(size=n), outcome, x])
        chance = np.where(said[:, 0] > 1, 0.3, 0.1)
        sample = Sample.of(known := rng.random(n) < chance, chance, clusters)
        hidden = np.where(known, treated, np.nan)
        found = sample.mean(hidden, said), sample.effect(hidden, outcome, x, said)
        covered.append(
            [e.ci_low < truth < e.ci_high for e, truth in zip(found, (0.3, 1), strict=True)]
        )
    assert (np.mean(covered, axis=0) >= 0.86).all()


def test_a_sample_from_few_clusters_gives_nothing(rng):
    true, x = np.arange(100.0) % 2, rng.normal(size=(100, 1))
    sample = Sample.of(np.arange(100) < 45, np.ones(100), np.arange(100) // 5)
    assert sample.mean(true, x) is sample.effect(true, true, x, None) is UNKNOWN


def test_labels_that_all_agree_with_the_model_leave_room_for_unseen_errors(rng):
    said = (rng.random(10_000) < 0.2) * 1.0
    sample = Sample.of(np.arange(10_000) < 100, np.ones(10_000), np.arange(10_000))
    value, low, _ = sample.mean(said, said[:, None])
    assert value - low == pytest.approx(1 - 0.025 ** (1 / 100), rel=0.1)  # Clopper and Pearson's


def test_an_authors_level_leaves_the_corrected_effect_alone(rng):
    n = 6000
    authors, rows = rng.integers(300, size=n), np.arange(n)
    habit = rng.normal(size=300)[authors]
    treated = (habit + rng.normal(size=n) > 0.5) * 1.0
    outcome, said = treated + habit + rng.normal(size=n), (treated + (rng.random(n) < 0.05)) % 2
    sample = Sample.of(rows < 1000, np.ones(n), rows, authors)
    given = np.where(rows < 1000, treated, np.nan), outcome, np.empty((n, 0)), said[:, None]
    assert sample.effect(*given).ci_low > 1.5
    _, low, high = sample.effect(*given, Confounders(rows, groups={"author": authors}))
    assert 0.6 < low < 1 < high < 1.4


def test_lone_authors_do_not_inflate_an_effect_whose_outcome_is_sampled_too(rng):
    n = 8000
    rows = np.arange(n)
    authors = np.where(rows % 2, rows // 40, n + rows)  # half of the posts are their author's only
    treated = (rng.random(n) < 0.4) * 1.0
    outcome, known = treated + rng.normal(0, 0.5, n), rng.random(n) < 0.5
    given = (np.where(known, true, np.nan) for true in (treated, outcome))
    further = Confounders(rows, groups={"author": authors})
    found = Sample.of(known, np.ones(n), rows).effect(*given, rng.random((n, 1)), None, further)
    assert found.value == pytest.approx(1, abs=0.1)
