"""Finds the directions to steer along: each arm's own, and random ones at the same layer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.empathy.arms import arms_of
from undertone.empathy.probes import FacetData
from undertone.steering.fitting import fit_layer, random_vectors, scaled_direction
from undertone.steering.methods import Method, load_method
from undertone.steering.probes import find_peaks


def arm_directions(
    facets: Sequence[FacetData],
    completions: Sequence[FacetData],
    method: str | Path | Method,
    random: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Choose each arm's layer by the probe, and fit its direction there.

    The layer is the mean-difference probe's whatever the method, so that methods are compared at
    the same layers. Residualising only chooses a layer: the method gets the raw activations.

    Args:
        facets: Each facet's data from reading the items.
        completions: The generation side's data. It is empty for a user's own concept.
        method: The direction method.
        random: The number of random vectors. All arms share them.
        rng: Draws those.

    Returns:
        The rows of `DIRECTIONS`.
    """
    sides = {"reading": facets, "generation": completions}
    sources = {(side, data.facet): data for side in sides for data in sides[side]}
    peaks = {source: find_peaks(data)._asdict() for source, data in sources.items()}
    named_method = load_method(method)
    randoms = random_vectors(random, facets[0].activations.shape[-1], rng)
    rows = []
    for arm in arms_of(data.facet for data in facets):
        data, layer = sources[arm.side, arm.facet], peaks[arm.side, arm.facet][arm.peak]
        stream = data.activations[:, layer]
        found = {arm.name: fit_layer(stream, data.high, layer, *named_method)} | {
            f"random_{number}": scaled_direction(unit, stream, layer, "random")
            for number, unit in enumerate(randoms, 1)
        }
        rows += [
            (data.model, arm.name, name, layer, d.sigma, d.vector) for name, d in found.items()
        ]
    return pd.DataFrame(rows, columns=["model", "arm", "direction", "layer", "sigma", "vector"])
