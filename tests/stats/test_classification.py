import numpy as np
import pytest

from undertone.stats import bootstrap as module
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.classification import auc, macro_f1, weighted_auc_within, weighted_macro_f1


def plain_auc_within(scores, high, strata):
    groups = [strata == stratum for stratum in np.unique(strata)]
    pairs = np.array([high[rows].sum() * (~high[rows]).sum() for rows in groups])
    wins = np.nansum(pairs * [auc(scores[rows], high[rows]) for rows in groups])
    return wins / pairs.sum() if pairs.sum() else np.nan


def seeded():
    return Bootstrap(np.random.default_rng(1), 50)


def test_the_auc_within_strata_counts_only_their_own_pairs():
    scores, high = np.array([1, 2, 3, 9, 8]), np.array([False, True, True, False, True])
    once = np.ones((1, 5))
    assert weighted_auc_within(scores, high, np.array([0, 0, 0, 1, 1]), once) == pytest.approx(
        2 / 3
    )
    assert np.isnan(weighted_auc_within(scores, high, high, once))


@pytest.mark.parametrize(("rows", "clusters"), [(60, 20), (8, 4), (8, 1)])
@pytest.mark.parametrize("at_once", [100, 10**6])
def test_weights_give_what_repeating_the_rows_does(rows, clusters, at_once, rng, monkeypatch):
    monkeypatch.setattr(module, "WEIGHTS_AT_ONCE", at_once)
    ranked = rng.integers(4, size=rows), rng.random(rows) < 0.5, rng.integers(3, size=rows)
    gold, predicted = rng.choice(list("abc"), rows), rng.choice([*"abd", None], rows)
    units, labels = np.arange(rows) % clusters, list("abcde")

    def both(weights):
        f1 = weighted_macro_f1(gold, predicted, labels, weights)
        return [weighted_auc_within(*ranked, weights), f1]

    plain = [
        seeded().statistic(plain_auc_within, *ranked, clusters=units),
        seeded().statistic(lambda *pair: macro_f1(*pair, labels), gold, predicted, clusters=units),
    ]
    np.testing.assert_allclose(seeded().weighted(both, units), plain)
