"""A probe's d at every layer, with its shuffled-label null, as tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from tqdm import trange

from undertone.empathy.probe_data import ProbeData
from undertone.stats.association import cohens_d
from undertone.stats.bootstrap import Bootstrap
from undertone.steering import probes

NULL_QUANTILE = 0.95


@dataclass(frozen=True)
class ProbeResult:
    layers: pd.DataFrame
    decoding: pd.DataFrame


def probe(data: ProbeData, shuffles: int, bootstrap: Bootstrap) -> ProbeResult:
    data = replace(data, activations=probes.compress(data.activations))
    projections, residuals = probes.in_sample(data.activations, data.surface, data.high, data.folds)
    held = probes.held_out(data.activations, data.surface, data.high, data.folds)
    null_columns, null_at_peak = _shuffle_null(data, shuffles, bootstrap.rng)
    names = {"model": data.model, "facet": data.facet}
    layers = {
        "layer": range(data.activations.shape[1]),
        "n": len(data.high),
        "d": cohens_d(projections, data.high),
        "d_residual": cohens_d(residuals, data.high),
        "d_heldout": cohens_d(held.projections, data.high),
        "d_residual_heldout": cohens_d(held.residuals, data.high),
    }
    nested = bootstrap.statistic(_scalar_d, held.residuals_at_peak, data.high)
    return ProbeResult(
        pd.DataFrame(names | layers | null_columns),
        pd.DataFrame([nested]).assign(**names, null=null_at_peak),
    )


def _shuffle_null(
    data: ProbeData, shuffles: int, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], float]:
    """Refit everything on shuffled labels: the nulls of each layer, and that of the nested d."""
    fitted, held, residual, nested = [], [], [], []
    for _ in trange(shuffles, desc=f"{data.facet}, shuffled"):
        labels = rng.permutation(data.high)
        direction = probes.mean_difference(data.activations, labels)
        scores = probes.held_out(data.activations, data.surface, labels, data.folds)
        fitted.append(cohens_d(probes.project(data.activations, direction), labels))
        held.append(cohens_d(scores.projections, labels))
        residual.append(cohens_d(scores.residuals, labels))
        nested.append(_scalar_d(scores.residuals_at_peak, labels))
    columns = {
        "d_shuffled": np.mean(fitted, axis=0),
        "d_shuffled_heldout": np.mean(held, axis=0),
        "d_shuffled_heldout_low": np.quantile(held, 0.025, axis=0),
        "d_shuffled_heldout_high": np.quantile(held, 0.975, axis=0),
        "d_shuffled_residual_heldout_high": np.quantile(residual, 0.975, axis=0),
    }
    return columns, float(np.quantile(nested, NULL_QUANTILE))


def _scalar_d(scores: np.ndarray, high: np.ndarray) -> float:
    return float(cohens_d(scores, high))
