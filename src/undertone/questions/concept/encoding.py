"""Measures whether a model encodes a concept, by a probe with its shuffled-label null."""

import numpy as np
import pandas as pd

from undertone.questions.concept.candidates import Activations
from undertone.questions.concept.inputs import FEWEST_PER_CLASS, Kind
from undertone.questions.concept.tables import ENCODING, MAIN, SECOND
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import ProbeData, surface_features
from undertone.steering.probing import probe_layers

FOLDS = FEWEST_PER_CLASS // 2


def encoding(activations: Activations, shuffles: int, bootstrap: Bootstrap) -> pd.DataFrame:
    """Probe the training texts in the first way of reading, with their length regressed out.

    If that finds nothing, a second probe takes the last way of reading, and leaves length in. A
    description is not probed. Its two classes differ in the words of their system prompts, which a
    probe would find in any model.

    Args:
        activations: The texts and their activations, in each way of reading.
        shuffles: How often a probe is refitted on shuffled labels.
        bootstrap: Draws the shuffles and the interval.

    Returns:
        The rows of `ENCODING`. There is none for a description, or for too few texts.
    """
    ways, rows = list(activations), []
    for probe, way in ((MAIN, ways[0]), (SECOND, ways[-1])):
        texts, recorded = activations[way]
        high = texts.high.to_numpy(bool)
        too_few = np.bincount(high, minlength=2).min() < FEWEST_PER_CLASS
        # Letters alone have no second way of reading.
        if texts.kind.iloc[0] == Kind.DESCRIPTION or too_few or (probe, way) == (SECOND, "letter"):
            break
        surface = surface_features(texts.text, None, control_length=probe == MAIN)
        pairs = texts.pair.to_numpy() if "pair" in texts else None
        data = ProbeData(recorded, surface, high, FOLDS, pairs)
        result = probe_layers(data, shuffles, bootstrap.rng)
        found = result.decodability(bootstrap)
        rows.append((probe, way, len(high), *found, result.null))
        if found.ci_low > 0:
            break
    return pd.DataFrame(rows, columns=list(ENCODING.columns))
