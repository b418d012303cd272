"""Is the direction that the model writes with the one that it reads with?"""

import numpy as np
import pandas as pd

from undertone.empathy.directions import find_peaks
from undertone.empathy.probe_data import ProbeData
from undertone.empathy.probing import NULL_QUANTILE, probe
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import mean_difference


def compare_sides(
    reading: ProbeData, writing: ProbeData, shuffles: int, bootstrap: Bootstrap
) -> pd.DataFrame:
    """How decodable the generation side is, and its cosine with the probe at the same layer.

    Both directions come from the same items, so even shuffled labels give a cosine above zero.
    """
    layer = find_peaks(writing).residual
    _, read, written = np.intersect1d(reading.item_ids, writing.item_ids, return_indices=True)
    streams = reading.activations[read, layer], writing.activations[written, layer]

    def cosine(high: np.ndarray) -> float:
        return float(mean_difference(streams[0], high) @ mean_difference(streams[1], high))

    labels = reading.high[read]
    null = [cosine(bootstrap.rng.permutation(labels)) for _ in range(shuffles)]
    return probe(writing, shuffles, bootstrap).decoding.assign(
        layer=layer,
        n=len(writing.high),
        cosine=cosine(labels),
        cosine_null=np.quantile(null, NULL_QUANTILE),
    )
