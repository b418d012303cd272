"""Asks whether the direction that the model writes with is the one that it reads with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from undertone.papers.empathy.probes import FacetData, probe_facet
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import find_peaks, probe_direction
from undertone.steering.probing import NULL_QUANTILE


def compare_sides(
    facets: Sequence[FacetData], writing: FacetData, shuffles: int, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Probe the generation side, and compare its direction with the reading side's at that layer.

    Both are the probe's mean differences, whichever method steers. They come from the same items,
    so even shuffled labels give a cosine above zero.

    Args:
        facets: Each facet's data from reading the items.
        writing: One facet's data from the model's completions.
        shuffles: The number of label shuffles in each null.
        bootstrap: Draws the shuffles and the resamples.

    Returns:
        The model's one row of `GENERATION_SIDE`.
    """
    reading = next(data for data in facets if data.facet == writing.facet)
    layer = find_peaks(writing).residual
    _, read, written = np.intersect1d(reading.item_ids, writing.item_ids, return_indices=True)
    streams = reading.activations[read, layer], writing.activations[written, layer]

    def cosine(high: np.ndarray) -> float:
        return float(probe_direction(streams[0], high) @ probe_direction(streams[1], high))

    labels = reading.high[read]
    null = [cosine(bootstrap.rng.permutation(labels)) for _ in range(shuffles)]
    _, decoding = probe_facet(writing, shuffles, bootstrap)
    return decoding.assign(
        layer=layer,
        n=len(writing.high),
        cosine=cosine(labels),
        cosine_null=np.quantile(null, NULL_QUANTILE),
    )
