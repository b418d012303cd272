from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.stats.association import cohens_d
from undertone.steering import probes, probing
from undertone.steering.probes import ProbeData, Surface
from undertone.steering.probing import probe, probe_layers

ITEMS = 120
HIGH, NOTHING = np.arange(ITEMS) % 2 == 0, np.empty((ITEMS, 0))


@pytest.fixture
def noise(rng):
    return rng.normal(size=(ITEMS, 4, 150))


def test_a_real_difference_clears_the_null_and_arbitrary_labels_do_not(model, texts):
    layers = probe(model, texts, folds=3, shuffles=20)
    assert layers[["layer", "n"]].to_numpy().tolist() == [[0, 24], [1, 24], [2, 24]]
    assert (layers.d_heldout > layers.d_shuffled_heldout_high).all()
    mixed = probe(model, texts.assign(label=["high", "low"] * 12), folds=3, shuffles=20)
    assert (mixed.d_heldout < mixed.d_shuffled_heldout_high).all()


def test_the_seed_decides_the_folds_and_the_draw(model, texts):
    first, again, other = (probe(model, texts[:20], folds=2, shuffles=1, seed=s) for s in (0, 0, 1))
    pd.testing.assert_frame_equal(first, again)
    np.testing.assert_allclose(first.d, other.d, rtol=1e-3)
    assert not np.allclose(first.d_heldout, other.d_heldout, rtol=1e-3)
    assert probe(model, texts[:20], folds=2, shuffles=1, max_per_class=9).n[0] == 9 + 8


def test_pairs_are_drawn_whole_and_one_that_repeats_a_text_is_left_out(model, pairs, caplog):
    pairs.loc[11, "low"] = pairs.low[0]
    assert probe(model, pairs, shuffles=1).n[0] == 22
    assert "Pairs left out, as they repeat a text: 1." in caplog.text
    assert probe(model, pairs, folds=2, shuffles=1, max_per_class=5).n[0] == 10


def test_a_surface_encoder_is_used_only_when_named(model, texts, monkeypatch):
    def embed(given):
        return given.str.endswith("!").to_numpy(float)[:, None]

    with pytest.raises(InputError, match="names no sentence encoder"):
        probe(model, texts, surface_encoder="smollm2-135m")
    monkeypatch.setattr(probing, "load_encoder", lambda *_: SimpleNamespace(embed=embed))
    plain, controlled = (
        probe(model, texts, folds=2, shuffles=1, control_length=False, surface_encoder=name)
        for name in (None, "exact")
    )
    np.testing.assert_allclose(plain.d_residual, plain.d)
    assert (plain.d > 2).all()
    assert (controlled.d_residual.abs() < 0.1).all()


def test_too_few_texts_for_the_folds_are_refused(pairs):
    with pytest.raises(InputError, match=r"6 usable texts.*5 folds need 10.*lower `folds`"):
        probe(None, pairs[:6])
    with pytest.raises(InputError, match="`shuffles` is 0"):
        probe(None, pairs, shuffles=0)


def test_what_a_pair_shares_does_not_leak_across_folds(noise, rng):
    order = rng.permutation(ITEMS)
    twins = noise + 3 * np.repeat(rng.normal(size=noise[::2].shape), 2, axis=0)
    data = ProbeData(twins, Surface(NOTHING, NOTHING), HIGH, 4, np.arange(ITEMS) // 2)[order]
    paired, unpaired = (probe_layers(d, 10, rng).layers for d in (data, replace(data, pairs=None)))
    assert (paired[["d_heldout", "d_shuffled_heldout"]].abs() < 0.3).all(axis=None)
    assert (unpaired.d_heldout < -1).all()


@pytest.mark.parametrize(("reliability", "survives"), [(0.9, 0.17), (0.5, 0.56)])
def test_a_noisy_surface_score_leaves_the_share_that_the_docs_give(reliability, survives, rng):
    # At reliability r the residual's d is 2(1 - r) / sqrt(1.25 - r²), and 2 / sqrt(1.25) before.
    high = np.arange(20_000) % 2 == 0
    surface = 2 * high + rng.normal(size=len(high))
    error = surface.std() * np.sqrt(1 / reliability - 1) * rng.normal(size=len(high))
    stream = (surface + 0.5 * rng.normal(size=len(high)))[:, None, None]
    known = Surface((surface + error)[:, None], np.empty((len(high), 0)))
    held = probes.held_out(ProbeData(stream, known, high, 4))
    share = cohens_d(held.residuals, high) / cohens_d(held.projections, high)
    assert share.item() == pytest.approx(survives, abs=0.02)


def test_an_items_own_label_does_not_reach_its_held_out_scores(noise, rng, monkeypatch):
    surface = Surface(rng.normal(size=(ITEMS, 5)), rng.normal(size=(ITEMS, 1)))
    data, inner = ProbeData(noise, surface, HIGH, 4), probes._folds
    fixed = list(inner(data))
    monkeypatch.setattr(probes, "_folds", lambda d: fixed if len(d.high) == ITEMS else inner(d))
    test, flipped = fixed[0][1], HIGH.copy()
    flipped[test] = ~flipped[test]
    first, second = (probes.held_out(replace(data, high=labels)) for labels in (HIGH, flipped))
    np.testing.assert_array_equal(first.residuals[test], second.residuals[test])
    np.testing.assert_array_equal(first.residuals_at_peak[test], second.residuals_at_peak[test])


def test_compressing_changes_no_score(noise, rng):
    embeddings = rng.normal(size=(ITEMS, 200))
    data = ProbeData(noise, Surface(embeddings, NOTHING), HIGH, 4)
    small = replace(data.compressed(), surface=Surface(probes.compress(embeddings), NOTHING))
    plain, quick = probes.held_out(data), probes.held_out(small)
    assert small.activations.shape == (ITEMS, 4, ITEMS)
    np.testing.assert_allclose(quick.residuals, plain.residuals, atol=1e-8)
    np.testing.assert_allclose(cohens_d(quick.projections, HIGH), cohens_d(plain.projections, HIGH))
