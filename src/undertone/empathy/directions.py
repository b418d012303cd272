"""The directions to steer along: each arm's own, and random ones at the same layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.empathy.facets import GENERATION_SIDE
from undertone.empathy.probe_data import ProbeData
from undertone.stats.association import cohens_d
from undertone.steering import probes


@dataclass(frozen=True)
class Peaks:
    residual: int
    raw: int


def find_peaks(data: ProbeData) -> Peaks:
    """The layers with the largest in-sample d, after residualising and before."""
    small = probes.compress(data.activations)
    projections, residuals = probes.in_sample(small, data.surface, data.high, data.folds)
    return Peaks(*(probes.peak_layer(cohens_d(s, data.high)) for s in (residuals, projections)))


def arm_directions(
    facets: Sequence[ProbeData],
    completions: ProbeData | None,
    random: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Residualising only chooses a layer: the vector is always the raw mean difference there."""
    arms: dict[str, tuple[ProbeData, int]] = {}
    for data in facets:
        peaks = find_peaks(data)
        arms |= {data.facet: (data, peaks.residual), f"{data.facet}_raw": (data, peaks.raw)}
    if completions:
        arms[GENERATION_SIDE] = (completions, find_peaks(completions).residual)

    draws = rng.normal(size=(random, facets[0].activations.shape[-1]))
    randoms = {f"random_{n}": draw / np.linalg.norm(draw) for n, draw in enumerate(draws, 1)}
    rows = []
    for arm, (data, layer) in arms.items():
        stream = data.activations[:, layer]
        for name, unit in {arm: probes.mean_difference(stream, data.high), **randoms}.items():
            sigma = (stream @ unit).std(ddof=1)
            rows.append((data.model, arm, name, layer, sigma, unit.astype(np.float32)))
    return pd.DataFrame(rows, columns=["model", "arm", "direction", "layer", "sigma", "vector"])
