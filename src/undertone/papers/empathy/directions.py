"""Finds the directions to steer along: each arm's own, and random ones at the same layer."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from undertone.papers.empathy.arms import arms_of
from undertone.papers.empathy.probes import FacetData
from undertone.steering.direction import Direction
from undertone.steering.fitting import fit_layer, scaled_direction
from undertone.steering.methods import Method, load_method
from undertone.steering.probes import find_peaks
from undertone.steering.random_directions import covariance_vectors, random_vectors


def arm_directions(
    facets: Sequence[FacetData],
    completions: Sequence[FacetData],
    method: str | Path | Method,
    random: int,
    covariance: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Choose each arm's layer by the probe, and fit its direction there.

    The layer is the mean-difference probe's whatever the method, so that methods are compared at
    the same layers. Residualising only chooses a layer: the method gets the raw activations.

    Args:
        facets: Each facet's data from reading the items.
        completions: The generation side's data. It is empty for a user's own concept.
        method: The direction method.
        random: The number of uniform random vectors. All arms share them.
        covariance: The number of random vectors with the covariance of an arm's activations.
        rng: Draws both.

    Returns:
        The rows of `DIRECTIONS`.
    """
    sides = {"reading": facets, "generation": completions}
    sources = {(side, data.facet): data for side in sides for data in sides[side]}
    peaks = {source: find_peaks(data)._asdict() for source, data in sources.items()}
    named_method = load_method(method)
    randoms = random_vectors(random, facets[0].activations.shape[-1], rng)
    streams = dict(zip(sources, rng.spawn(len(sources)), strict=True))
    rows = []
    for arm in arms_of(data.facet for data in facets):
        data, layer = sources[arm.side, arm.facet], peaks[arm.side, arm.facet][arm.peak]
        stream = data.activations[:, layer]
        # A copy, so that two peaks at one layer get the same vectors, and so the same replies.
        drawn = covariance_vectors(covariance, stream, deepcopy(streams[arm.side, arm.facet]))
        found = {arm.name: fit_layer(stream, data.high, layer, *named_method)} | {
            f"{draw}_{number}": scaled_direction(unit, stream, layer, draw)
            for draw, units in {"random": randoms, "covariance": drawn}.items()
            for number, unit in enumerate(units, 1)
        }
        rows += [
            (data.model, arm.name, name, layer, d.sigma, d.vector) for name, d in found.items()
        ]
    return pd.DataFrame(rows, columns=["model", "arm", "direction", "layer", "sigma", "vector"])


def own_directions(directions: pd.DataFrame) -> dict[str, Direction]:
    """Return each arm's own direction among one model's `directions`, by its name."""
    return _by_name(directions[directions.direction == directions.arm])


def drawn_directions(
    directions: pd.DataFrame, arm: str, draw: Literal["random", "covariance"], count: int
) -> dict[str, Direction]:
    """Return the first `count` of one `draw` for `arm` among one model's `directions`, by name."""
    rows = directions[(directions.arm == arm) & (directions.direction != arm)]
    return _by_name(rows[rows.direction.str.startswith(draw)].head(count))


def _by_name(rows: pd.DataFrame) -> dict[str, Direction]:
    return {row.direction: Direction(row.vector, row.layer, row.sigma) for row in rows.itertuples()}
