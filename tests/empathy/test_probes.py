import numpy as np
import pandas as pd
import pytest

from undertone.empathy.analysis.generation_side import compare_sides
from undertone.empathy.directions import arm_directions, find_peaks
from undertone.empathy.probe_data import by_facet
from undertone.empathy.settings import ProbeSettings
from undertone.errors import InputError
from undertone.stats.association import cohens_d
from undertone.steering import probes, probing

ITEMS, LAYERS, WIDTH = 120, 4, 150
HIGH = np.arange(ITEMS) % 2 == 0
SETTINGS = ProbeSettings(folds=4, control_length=True)


def probe(stream, bootstrap, **options):
    return probing.probe(probe_data(stream, bootstrap.rng, **options), 20, bootstrap)


def probe_data(stream, rng, embeddings=None, words=None, unread=0):
    items = pd.DataFrame({"item_id": np.arange(ITEMS)[::-1], "facet": "resonance", "high": HIGH})
    items["response"] = ["word " * n for n in (np.full(ITEMS, 5) if words is None else words)]
    activations = pd.DataFrame(
        [
            ("m", item_id, layer, None if row < unread else stream[row, layer])
            for row, item_id in enumerate(items.item_id)
            for layer in range(LAYERS)
        ],
        columns=["model", "item_id", "layer", "vector"],
    )
    embeddings = rng.normal(size=(ITEMS, 3)) if embeddings is None else embeddings
    surface = items[["item_id"]].assign(vector=list(embeddings))
    return next(by_facet(items, activations, surface, SETTINGS))


@pytest.fixture
def noise(rng):
    return rng.normal(size=(ITEMS, LAYERS, WIDTH))


def test_a_planted_direction_is_found_at_its_layer(noise, bootstrap):
    noise[HIGH, 2, 7] += 6
    result = probe(noise, bootstrap)
    data, decoding = probe_data(noise, bootstrap.rng), result.decoding.iloc[0]
    direction = arm_directions([data], data, 1, bootstrap.rng).iloc[0]
    assert (direction.layer, direction.vector.argmax()) == (2, 7)
    assert np.linalg.norm(direction.vector) == pytest.approx(1)
    assert direction.sigma == pytest.approx((noise[:, 2] @ direction.vector).std(ddof=1))
    assert result.layers.d_residual_heldout[2] > 4
    assert decoding.ci_low > decoding.null


def test_noise_looks_decodable_in_sample_and_not_held_out(noise, bootstrap):
    result = probe(noise, bootstrap)
    assert (result.layers[["d", "d_shuffled"]] > 1.5).all(axis=None)
    assert (result.layers[["d_heldout", "d_shuffled_heldout"]].abs() < 0.6).all(axis=None)
    assert result.decoding.ci_low[0] < result.decoding.null[0]


@pytest.mark.parametrize("carrier", ["embeddings", "words"])
def test_a_signal_that_the_surface_carries_vanishes_on_residualising(
    carrier, noise, rng, bootstrap
):
    words = np.exp(3 + HIGH + rng.normal(size=ITEMS, scale=0.4)).astype(int)
    noise[:, 1, 0] += 30 * np.log(words)
    surface = {"embeddings": np.log(words)[:, None], "words": words}
    layer = probe(noise, bootstrap, **{carrier: surface[carrier]}).layers.iloc[1]
    assert layer.d_heldout > 2
    assert abs(layer.d_residual_heldout) < 0.4


@pytest.mark.parametrize(("reliability", "survives"), [(0.9, 0.17), (0.5, 0.56)])
def test_a_noisy_surface_score_leaves_the_share_that_the_docs_give(reliability, survives, rng):
    # At reliability r the residual's d is 2(1 - r) / sqrt(1.25 - r²), and 2 / sqrt(1.25) before.
    high = np.arange(20_000) % 2 == 0
    surface = 2 * high + rng.normal(size=len(high))
    error = surface.std() * np.sqrt(1 / reliability - 1) * rng.normal(size=len(high))
    stream = (surface + 0.5 * rng.normal(size=len(high)))[:, None, None]
    known = probes.Surface((surface + error)[:, None], np.empty((len(high), 0)))
    held = probes.held_out(stream, known, high, 4)
    share = cohens_d(held.residuals, high) / cohens_d(held.projections, high)
    assert share.item() == pytest.approx(survives, abs=0.02)


def test_the_raw_peak_follows_the_surface_and_the_residualised_one_does_not(noise, rng):
    surface = 4 * HIGH + rng.normal(size=ITEMS)
    noise[:, 0, 0] += 30 * surface
    noise[HIGH, 3, 1] += 1.5
    peaks = find_peaks(probe_data(noise, rng, embeddings=surface[:, None]))
    assert (peaks.raw, peaks.residual) == (0, 3)


def test_a_random_direction_has_its_own_smaller_sigma_and_is_one_vector_in_all_arms(noise, rng):
    noise[HIGH, 2, 7] += 6
    data = probe_data(noise, rng)
    table = arm_directions([data], data, 3, rng)
    random = table[table.direction == "random_2"]
    assert random.arm.tolist() == ["resonance", "resonance_raw", "recognition_generation"]
    assert len({vector.tobytes() for vector in random.vector}) == 1
    row = random.iloc[0]
    assert row.sigma == pytest.approx((noise[:, 2] @ row.vector).std(ddof=1))
    assert row.sigma < table.sigma[0] / 2


@pytest.mark.parametrize(("axis", "aligned"), [(7, True), (8, False)])
def test_the_generation_side_is_aligned_only_where_that_is_planted(axis, aligned, noise, bootstrap):
    written = bootstrap.rng.normal(size=noise.shape)
    noise[HIGH, 1, 7] += 8
    written[HIGH, 1, axis] += 8
    sides = probe_data(noise, bootstrap.rng), probe_data(written, bootstrap.rng, unread=7)
    row = compare_sides(*sides, 10, bootstrap).iloc[0]
    assert (row.layer, row.n, row.ci_low > row.null) == (1, ITEMS - 7, True)
    assert row.cosine > max(0.85, row.cosine_null) if aligned else abs(row.cosine) < 0.15


def test_an_items_own_label_does_not_reach_its_held_out_scores(noise, rng, monkeypatch):
    fixed = list(probes._folds(HIGH, 4))
    inner = probes._folds
    monkeypatch.setattr(probes, "_folds", lambda y, k: fixed if len(y) == ITEMS else inner(y, k))
    surface = probes.Surface(rng.normal(size=(ITEMS, 5)), rng.normal(size=(ITEMS, 1)))
    test, flipped = fixed[0][1], HIGH.copy()
    flipped[test] = ~flipped[test]
    first, second = (probes.held_out(noise, surface, labels, 4) for labels in (HIGH, flipped))
    np.testing.assert_array_equal(first.residuals[test], second.residuals[test])
    np.testing.assert_array_equal(first.residuals_at_peak[test], second.residuals_at_peak[test])


def test_compressing_changes_no_score(noise, rng):
    embeddings, none = rng.normal(size=(ITEMS, 200)), np.empty((ITEMS, 0))
    small = probes.Surface(probes.compress(embeddings), none)
    plain = probes.held_out(noise, probes.Surface(embeddings, none), HIGH, 4)
    quick = probes.held_out(probes.compress(noise), small, HIGH, 4)
    assert probes.compress(noise).shape == (ITEMS, LAYERS, ITEMS)
    np.testing.assert_allclose(quick.residuals, plain.residuals, atol=1e-8)
    np.testing.assert_allclose(cohens_d(quick.projections, HIGH), cohens_d(plain.projections, HIGH))


def test_unread_items_are_left_out_until_too_few_remain(noise, bootstrap):
    assert set(probe(noise, bootstrap, unread=10).layers.n) == {ITEMS - 10}
    with pytest.raises(InputError, match="could read 5 items"):
        probe(noise, bootstrap, unread=110)
