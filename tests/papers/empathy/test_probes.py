from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.papers.empathy.directions import arm_directions
from undertone.papers.empathy.generation_side import compare_sides
from undertone.papers.empathy.probes import by_facet, probe_facet
from undertone.papers.empathy.settings import ProbeSettings
from undertone.steering.probes import find_peaks
from undertone.steering.probing import ProbeResult

ITEMS, LAYERS, WIDTH = 120, 4, 150
HIGH = np.arange(ITEMS) % 2 == 0
SETTINGS = ProbeSettings(folds=4, control_length=True)


def probe(stream, bootstrap, **options):
    layers, decoding = probe_facet(probe_data(stream, bootstrap.rng, **options), 10, bootstrap)
    return SimpleNamespace(layers=layers, decoding=decoding)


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
    return by_facet(items, activations, surface, SETTINGS)[0]


@pytest.fixture
def noise(rng):
    return rng.normal(size=(ITEMS, LAYERS, WIDTH))


def test_a_planted_direction_is_found_at_its_layer(noise, bootstrap):
    noise[HIGH, 2, 7] += 6
    result = probe(noise, bootstrap)
    data, decoding = probe_data(noise, bootstrap.rng), result.decoding.iloc[0]
    direction = arm_directions([data], [], "mean_difference", 1, 1, bootstrap.rng).iloc[0]
    assert (direction.layer, direction.vector.argmax()) == (2, 7)
    assert np.linalg.norm(direction.vector) == pytest.approx(1)
    assert direction.sigma == pytest.approx((noise[:, 2] @ direction.vector).std(ddof=1))
    assert result.layers.d_residual_heldout[2] > 4
    assert decoding.ci_low > decoding.null


def test_noise_looks_decodable_in_sample_and_not_held_out(noise, bootstrap):
    result = probe(noise, bootstrap)
    assert (result.layers[["d", "d_shuffled"]] > 1.5).all(axis=None)
    assert (result.layers[["d_heldout", "d_shuffled_heldout"]].abs() < 0.6).all(axis=None)
    assert result.decoding.ci_low[0] < 0


def test_the_interval_counts_the_sampling_error_once(rng, bootstrap):
    scores = rng.normal(size=ITEMS) + HIGH
    wide, narrow = (
        ProbeResult(pd.DataFrame(), scores, HIGH, np.linspace(-reach, reach, 39)).decodability(
            bootstrap
        )
        for reach in (0.6, 0.01)
    )
    assert wide == pytest.approx(wide.value + np.array([0, -0.6, 0.6]))
    assert narrow.ci_high - narrow.ci_low == pytest.approx(2 * 1.96 * 0.194, rel=0.25)


def test_two_peaks_at_one_layer_have_the_same_random_directions(noise, rng):
    noise[HIGH, 2, 7] += 6
    table = arm_directions([probe_data(noise, rng)], [], "mean_difference", 1, 2, rng)
    main, raw = (np.stack(rows.vector) for _, rows in table.groupby("arm"))
    assert list(table.direction[:4]) == ["resonance", "random_1", "covariance_1", "covariance_2"]
    np.testing.assert_array_equal(main, raw)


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


def test_the_raw_peak_follows_the_surface_and_the_residualised_one_does_not(noise, rng):
    surface = 4 * HIGH + rng.normal(size=ITEMS)
    noise[:, 0, 0] += 30 * surface
    noise[HIGH, 3, 1] += 1.5
    peaks = find_peaks(probe_data(noise, rng, embeddings=surface[:, None]))
    assert (peaks.raw, peaks.residual) == (0, 3)


def test_a_random_direction_has_its_own_smaller_sigma_and_is_one_vector_in_all_arms(noise, rng):
    noise[HIGH, 2, 7] += 6
    data = replace(probe_data(noise, rng), facet="recognition")
    table = arm_directions([data], [data], "mean_difference", 3, 0, rng)
    random = table[table.direction == "random_2"]
    assert random.arm.tolist() == ["recognition", "recognition_raw", "recognition_generation"]
    assert len({vector.tobytes() for vector in random.vector}) == 1
    row = random.iloc[0]
    assert row.sigma == pytest.approx((noise[:, 2] @ row.vector).std(ddof=1))
    assert row.sigma < table.sigma[0] / 2


@pytest.mark.parametrize(("axis", "aligned"), [(7, True), (8, False)])
def test_the_generation_side_is_aligned_only_where_that_is_planted(axis, aligned, noise, bootstrap):
    written = bootstrap.rng.normal(size=noise.shape)
    noise[HIGH, 1, 7] += 8
    written[HIGH, 1, axis] += 8
    sides = [probe_data(noise, bootstrap.rng)], probe_data(written, bootstrap.rng, unread=7)
    row = compare_sides(*sides, 10, bootstrap).iloc[0]
    assert (row.layer, row.n, row.ci_low > row.null) == (1, ITEMS - 7, True)
    assert row.cosine > max(0.85, row.cosine_null) if aligned else abs(row.cosine) < 0.15


def test_a_method_gets_the_models_own_coordinates_at_the_probes_layer(noise, rng):
    def best_neuron(activations, labels):
        np.testing.assert_array_equal(activations, noise[:, 2])
        return np.eye(WIDTH)[activations[labels].mean(axis=0).argmax()]

    noise[HIGH, 2, 7] += 6
    row = arm_directions([probe_data(noise, rng)], [], best_neuron, 1, 1, rng).iloc[0]
    assert (row.layer, row.vector.nonzero()[0].tolist()) == (2, [7])


def test_unread_items_are_left_out_until_too_few_remain(noise, bootstrap):
    assert set(probe(noise, bootstrap, unread=10).layers.n) == {ITEMS - 10}
    with pytest.raises(InputError, match="could read 5 items"):
        probe(noise, bootstrap, unread=110)
