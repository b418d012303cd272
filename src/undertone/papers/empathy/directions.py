"""Finds each arm's direction, with random ones at the same layer, and exports the facets'."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from undertone.papers.empathy.design import arms_of
from undertone.papers.empathy.probes import FacetData
from undertone.schema import INTEGER, NUMBER, TEXT, VECTOR, Table
from undertone.steering.direction import Direction
from undertone.steering.export import EXPORTS, export, export_rows, with_evidence
from undertone.steering.fitting import fit_layer, scaled_direction
from undertone.steering.methods import Method, load_method
from undertone.steering.probes import find_peaks
from undertone.steering.random_directions import covariance_vectors, random_vectors

DIRECTIONS = Table(
    "Each arm's unit direction and layer, and the random directions that it is compared with: "
    "uniform ones, and those with the covariance of its activations. Sigma is the spread of the "
    "arm's items along the direction.",
    key=("model", "arm", "direction"),
    columns={
        "model": TEXT,
        "arm": TEXT,
        "direction": TEXT,
        "layer": INTEGER,
        "sigma": NUMBER,
        "vector": VECTOR,
    },
)


EVIDENCE = ["instrument", "contrast", "value", "ci_low", "ci_high", "n"]
CONTRASTS = ["change", "over_random_matched", "over_prompting"]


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

    All arms share the `random` uniform vectors, and each has `covariance` ones of its own.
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
    """Look up each arm's own direction in one model's table, by the arm's name."""
    return _by_name(directions[directions.direction == directions.arm])


def drawn_directions(
    directions: pd.DataFrame, arm: str, draw: Literal["random", "covariance"], count: int
) -> dict[str, Direction]:
    """Look up an arm's first `count` random directions of one kind, by their names."""
    rows = directions[(directions.arm == arm) & (directions.direction != arm)]
    return _by_name(rows[rows.direction.str.startswith(draw)].head(count))


def _by_name(rows: pd.DataFrame) -> dict[str, Direction]:
    return {row.direction: Direction(row.vector, row.layer, row.sigma) for row in rows.itertuples()}


def export_facets(
    directions: pd.DataFrame,
    probes: pd.DataFrame,
    effects: pd.DataFrame,
    records: Mapping[str, Mapping[str, Any]],
    folder: Path,
) -> pd.DataFrame:
    """Write the vector of each facet's main arm, with its effect on that facet's scores inside.

    An arm that degenerates at every strength is not exported. `records` says what each model is.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[tuple[object, ...]] = []
    usable = effects[(effects.arm == effects.facet) & effects.contrast.isin(CONTRASTS)]
    for (model, facet), own in usable.dropna(subset="alpha").groupby(["model", "arm"], sort=False):
        direction = replace(
            own_directions(directions[directions.model == model])[facet],
            model_id=records[model]["id"],
            revision=records[model]["revision"],
            depth=probes.layer[probes.model == model].nunique(),
        )
        direction = with_evidence(direction, own.alpha.iloc[0], own[EVIDENCE])
        export(direction, folder / model, facet)
        rows += export_rows(model, facet, direction)
    return pd.DataFrame(rows, columns=list(EXPORTS.columns))
