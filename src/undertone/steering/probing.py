"""Probes every layer of a model for a concept, and compares each with shuffled labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.reader import draw_texts, notes_on, read_concept
from undertone.models.load import load_encoder
from undertone.progress import progress
from undertone.stats.association import cohens_d
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.stats.estimate import Estimate
from undertone.steering import probes
from undertone.steering.activations import concept_activations
from undertone.steering.arguments import load_decoder, whole_number
from undertone.steering.probes import ProbeData

NULL_QUANTILE = 0.95


@dataclass(frozen=True)
class ProbeResult:
    """What a probe found.

    Attributes:
        layers: A row for each layer, with the columns that `probe` lists.
        scores: Each item's held-out residual, at a layer that was chosen without that item.
        high: Each item's class.
        shuffled: Those scores' Cohen's d under each shuffle of the labels.
    """

    layers: pd.DataFrame
    scores: np.ndarray
    high: np.ndarray
    shuffled: np.ndarray

    @property
    def null(self) -> float:
        """The 95th percentile of d under shuffled labels."""
        return float(np.quantile(self.shuffled, NULL_QUANTILE))

    def decodability(self, bootstrap: Bootstrap) -> Estimate:
        """Estimate Cohen's d of `scores`, with an interval that is to be compared with 0.

        Resampling the items takes the fitted probes as given, and so is too narrow near 0. The
        shuffles refit them. Both measure the same sampling error, so each end is the farther of the
        two, and not their sum.

        So it lies above 0 only if d passes the permutation test at 2.5%, or with under 39 shuffles
        if it exceeds them all.
        """
        value, low, high = bootstrap.statistic(_scalar_d, self.scores, self.high)
        below, above = np.quantile(self.shuffled, [0.025, 0.975], method="weibull")
        ends = np.minimum(low, value - above), np.maximum(high, value - below)
        return Estimate(value, *map(float, ends))


def probe(
    model: Any,
    texts: pd.DataFrame,
    *,
    folds: int = 5,
    shuffles: int = 100,
    max_per_class: int | None = 100,
    control_length: bool = True,
    surface_encoder: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Measure how well each layer of a model separates a concept's high texts from its low ones.

    The model reads each text as a user's message, or the answer to an A/B question as its own
    reply. At each layer, the activations of the last token, or of the answer's letter, are
    projected on the difference of the class means, and Cohen's d compares the two classes.
    Read the held-out columns: an in-sample d is large even for shuffled labels. A layer encodes the
    concept where `d_heldout` exceeds `d_shuffled_heldout_high`. With no signal, about one layer in
    forty does so by chance. A layer that encodes a concept need not be one that steers it.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        texts: Labelled texts or contrastive pairs, as for `fit_direction`, in any order. The
            classes may differ in size, and each needs twice as many texts as there are folds.
        folds: The number of cross-validation folds. A pair's two texts stay in one fold.
        shuffles: How often the probe is refitted on shuffled labels. Pairs are shuffled by
            swapping their two texts at random.
        max_per_class: The most texts that are drawn from each class, or None for all. Time and
            memory grow with its square.
        control_length: Whether the residual columns regress out the log of a text's word count.
        surface_encoder: A sentence encoder's catalogue name (such as "minilm"), Hub id or folder.
            The residual columns then also regress out what its embeddings predict of the label,
            which tests for more than word choice. By default none is downloaded or used.
        seed: Decides which texts are drawn, their folds and the shuffles.

    Returns:
        A row for each layer, with these columns.

        - `layer`: the block whose output is read, counted from 0.
        - `n`: the number of texts used.
        - `d`, `d_residual`: Cohen's d in sample, before and after the controls are regressed out.
        - `d_heldout`, `d_residual_heldout`: the same, cross-validated.
        - `d_shuffled`, `d_shuffled_heldout`: the means of `d` and `d_heldout` over the shuffles.
        - `d_shuffled_heldout_low`, `d_shuffled_heldout_high`: the central 95% of the latter.
        - `d_shuffled_residual_heldout_high`: the same upper bound for `d_residual_heldout`.

    Raises:
        InputError: The model cannot be probed, `texts` cannot be read, or a class is too small.

    Example:
        >>> layers = ut.probe("smollm2-135m", pd.read_csv("examples/politeness.csv"), shuffles=20)
        >>> len(layers)
        30
        >>> middle = layers.iloc[15]
        >>> bool(middle.d_heldout > middle.d_shuffled_heldout_high)
        True
    """
    folds, shuffles = whole_number(folds, "folds", 2), whole_number(shuffles, "shuffles", 1)
    if max_per_class is not None:
        max_per_class = whole_number(max_per_class, "max_per_class", 2 * folds)
    rng = random_stream(whole_number(seed, "seed", 0), "probe")
    drawn = draw_texts(read_concept(texts), max_per_class, rng, notes_on(texts, "texts"))
    _check_size(drawn, folds)
    encoder = None
    if surface_encoder is not None:
        encoder = load_encoder(surface_encoder, "surface_encoder")
    read, activations = concept_activations(load_decoder(model), drawn)
    _check_size(read, folds)
    embeddings = None if encoder is None else encoder.embed(read.text)
    surface = probes.surface_features(read.text, embeddings, control_length)
    pairs = read.pair.to_numpy() if "pair" in read else None
    data = ProbeData(activations, surface, read.high.to_numpy(), folds, pairs)
    return probe_layers(data, shuffles, rng).layers


def probe_layers(data: ProbeData, shuffles: int, rng: np.random.Generator) -> ProbeResult:
    """Probe recorded activations. This is `probe` without the model."""
    data = data.compressed()
    projections, residuals = probes.in_sample(data)
    held = probes.held_out(data)
    null_columns, null_at_peak = _shuffle_null(data, shuffles, rng)
    layers = {
        "layer": range(data.activations.shape[1]),
        "n": len(data.high),
        "d": cohens_d(projections, data.high),
        "d_residual": cohens_d(residuals, data.high),
        "d_heldout": cohens_d(held.projections, data.high),
        "d_residual_heldout": cohens_d(held.residuals, data.high),
    }
    table = pd.DataFrame(layers | null_columns)
    return ProbeResult(table, held.residuals_at_peak, data.high, null_at_peak)


def _check_size(texts: pd.DataFrame, folds: int) -> None:
    if (rarer := min(texts.high.sum(), (~texts.high).sum())) < 2 * folds:
        raise InputError(
            f"`texts` has {rarer} usable texts in its smaller class, and {folds} folds need "
            f"{2 * folds}. Add texts{', or lower `folds`' if rarer >= 4 else ''}."
        )


def _shuffle_null(
    data: ProbeData, shuffles: int, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Refit everything on shuffled labels, for each layer's nulls and the peak's."""
    fitted, held, residual, at_peak = [], [], [], []
    for _ in progress(range(shuffles), "shuffled labels", "shuffle"):
        labels = _shuffled_labels(data, rng)
        direction = probes.probe_direction(data.activations, labels)
        scores = probes.held_out(replace(data, high=labels))
        fitted.append(cohens_d(probes.project(data.activations, direction), labels))
        held.append(cohens_d(scores.projections, labels))
        residual.append(cohens_d(scores.residuals, labels))
        at_peak.append(_scalar_d(scores.residuals_at_peak, labels))
    columns = {
        "d_shuffled": np.mean(fitted, axis=0),
        "d_shuffled_heldout": np.mean(held, axis=0),
        "d_shuffled_heldout_low": np.quantile(held, 0.025, axis=0),
        "d_shuffled_heldout_high": np.quantile(held, 0.975, axis=0),
        "d_shuffled_residual_heldout_high": np.quantile(residual, 0.975, axis=0),
    }
    return columns, np.array(at_peak)


def _shuffled_labels(data: ProbeData, rng: np.random.Generator) -> np.ndarray:
    if data.pairs is None:
        return rng.permutation(data.high)
    swapped = rng.random(data.pairs.max() + 1) < 0.5
    return np.asarray(data.high ^ swapped[data.pairs])


def _scalar_d(scores: np.ndarray, high: np.ndarray) -> float:
    return float(cohens_d(scores, high))
