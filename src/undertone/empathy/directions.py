"""The directions to steer along."""

from dataclasses import dataclass

import numpy as np

from undertone.empathy import probes
from undertone.empathy.probe_data import ProbeData
from undertone.stats.association import cohens_d


@dataclass(frozen=True)
class Direction:
    model: str
    direction: str
    layer: int
    sigma: float
    vector: np.ndarray


def at_residual_peak(data: ProbeData) -> Direction:
    """Residualising chooses the layer. The vector is the raw mean difference there."""
    small = probes.compress(data.activations)
    projections, residuals = probes.in_sample(small, data.surface, data.high, data.folds)
    layer = probes.peak_layer(cohens_d(residuals, data.high))
    vector = probes.mean_difference(data.activations, data.high)[layer].astype(np.float32)
    return Direction(data.model, data.facet, layer, projections[:, layer].std(ddof=1), vector)
