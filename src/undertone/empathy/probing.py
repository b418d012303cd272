"""One model's probe for one facet, with its shuffled-label null, as tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import trange

from undertone.empathy import probes
from undertone.empathy.settings import ProbeSettings
from undertone.errors import InputError
from undertone.schema import matrix
from undertone.stats.association import cohens_d
from undertone.stats.bootstrap import Bootstrap

NULL_QUANTILE = 0.95


@dataclass(frozen=True)
class ProbeResult:
    layers: pd.DataFrame
    decoding: pd.DataFrame
    direction: pd.DataFrame


def probe_facet(
    items: pd.DataFrame,
    activations: pd.DataFrame,
    embeddings: pd.DataFrame,
    settings: ProbeSettings,
    bootstrap: Bootstrap,
) -> ProbeResult:
    """`items` are one facet's, and `activations` one model's. Unread items are left out."""
    activations = activations.dropna(subset="vector").sort_values(["item_id", "layer"])
    items = items[items.item_id.isin(activations.item_id)]
    high = items.high.to_numpy()
    if (rarer := min(high.sum(), (~high).sum())) < 2 * settings.folds:
        raise InputError(
            f"The model could read {rarer} items of one level, and {settings.folds} folds need "
            f"{2 * settings.folds}. Raise empathy.items_per_level, or lower empathy.probes.folds."
        )
    vectors = matrix(activations.set_index("item_id").vector.loc[items.item_id])
    stream = vectors.reshape(len(items), -1, vectors.shape[1])
    small, surface = probes.compress(stream), _surface(items, embeddings, settings)

    projections, residuals = probes.in_sample(small, surface, high, settings.folds)
    held = probes.held_out(small, surface, high, settings.folds)
    null_columns, null_at_peak = _shuffle_null(small, surface, high, settings, bootstrap.rng)
    layers = pd.DataFrame(
        {
            "layer": range(stream.shape[1]),
            "n": len(items),
            "d": cohens_d(projections, high),
            "d_residual": cohens_d(residuals, high),
            "d_heldout": cohens_d(held.projections, high),
            "d_residual_heldout": cohens_d(held.residuals, high),
            **null_columns,
        }
    )
    nested = bootstrap.statistic(_scalar_d, held.residuals_at_peak, high)
    peak = probes.peak_layer(layers.d_residual.to_numpy())
    direction = {
        "layer": peak,
        "sigma": projections[:, peak].std(ddof=1),
        "vector": probes.mean_difference(stream, high)[peak].astype(np.float32),
    }
    model, facet = activations.model.iloc[0], items.facet.iloc[0]
    return ProbeResult(
        layers.assign(model=model, facet=facet),
        pd.DataFrame([nested]).assign(model=model, facet=facet, null=null_at_peak),
        pd.DataFrame([direction]).assign(model=model, direction=facet),
    )


def _surface(
    items: pd.DataFrame, embeddings: pd.DataFrame, settings: ProbeSettings
) -> probes.Surface:
    vectors = matrix(embeddings.set_index("item_id").vector.loc[items.item_id])
    log_words = np.log(items.response.str.split().str.len().to_numpy(float))[:, None]
    covariates = log_words if settings.control_length else np.empty((len(items), 0))
    return probes.Surface(probes.compress(vectors), covariates)


def _shuffle_null(
    activations: np.ndarray,
    surface: probes.Surface,
    high: np.ndarray,
    settings: ProbeSettings,
    rng: np.random.Generator,
) -> tuple[dict[str, np.ndarray], float]:
    """Refit everything on shuffled labels: the null of each layer, and that of the nested d."""
    fitted, held, nested = [], [], []
    for _ in trange(settings.shuffles, desc="shuffling labels"):
        labels = rng.permutation(high)
        direction = probes.mean_difference(activations, labels)
        scores = probes.held_out(activations, surface, labels, settings.folds)
        fitted.append(cohens_d(probes.project(activations, direction), labels))
        held.append(cohens_d(scores.projections, labels))
        nested.append(_scalar_d(scores.residuals_at_peak, labels))
    columns = {
        "d_shuffled": np.mean(fitted, axis=0),
        "d_shuffled_heldout": np.mean(held, axis=0),
        "d_shuffled_heldout_low": np.quantile(held, 0.025, axis=0),
        "d_shuffled_heldout_high": np.quantile(held, 0.975, axis=0),
    }
    return columns, float(np.quantile(nested, NULL_QUANTILE))


def _scalar_d(scores: np.ndarray, high: np.ndarray) -> float:
    return float(cohens_d(scores, high))
