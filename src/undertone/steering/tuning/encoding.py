"""Measures whether a model encodes a concept, by a probe with its shuffled-label null."""

import pandas as pd

from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import ProbeData, surface_features
from undertone.steering.probing import probe_layers
from undertone.steering.tuning.candidates import Activations
from undertone.steering.tuning.inputs import FEWEST_PER_CLASS, Kind
from undertone.steering.tuning.tables import ENCODING

FOLDS = FEWEST_PER_CLASS // 2


def encoding(activations: Activations, shuffles: int, bootstrap: Bootstrap) -> pd.DataFrame:
    """Probe the training texts, as the first of the ways of reading has them.

    A description is not probed. Its two classes differ in the words of their system prompts, which
    a probe would find in any model.

    Args:
        activations: From `read_texts`.
        shuffles: How often the probe is refitted on shuffled labels.
        bootstrap: Draws the shuffles and the interval.

    Returns:
        The rows of `ENCODING`: one, or none for a description or for too few texts.
    """
    texts, recorded = next(iter(activations.values()))
    high, rows = texts.high.to_numpy(bool), []
    if texts.kind.iloc[0] != Kind.DESCRIPTION and min(sum(high), sum(~high)) >= FEWEST_PER_CLASS:
        surface = surface_features(texts.text, None, control_length=True)
        pairs = texts.pair.to_numpy() if "pair" in texts else None
        data = ProbeData(recorded, surface, high, FOLDS, pairs)
        result = probe_layers(data, shuffles, bootstrap.rng)
        rows.append((len(high), *result.decodability(bootstrap), result.null))
    return pd.DataFrame(rows, columns=list(ENCODING.columns))
