"""Probes each facet in one model, from the stored items, activations and sentence embeddings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.settings import ProbeSettings
from undertone.schema import matrix
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.activations import readable, stack
from undertone.steering.probes import ProbeData, surface_features
from undertone.steering.probing import probe_layers


@dataclass(frozen=True, kw_only=True)
class FacetData(ProbeData):
    """One facet's items in one model, as a probe takes them.

    Attributes:
        model: The model's name.
        facet: The facet's name.
        item_ids: The id of each row of the arrays.
    """

    model: str
    facet: str
    item_ids: np.ndarray


def embed_items(
    texts: pd.DataFrame, encoders: Iterable[Callable[[Sequence[str]], np.ndarray]]
) -> pd.DataFrame:
    """Embed the texts whose surface is regressed out of the probes.

    Args:
        texts: The probes' items, or a model's completions of them.
        encoders: The `embed` of each sentence encoder.

    Returns:
        Each distinct item, with all encoders' embeddings end to end as its `vector`.
    """
    distinct = texts.drop_duplicates("item_id")
    items = _as_items(distinct) if "completion" in distinct else distinct
    return items.assign(vector=list(np.hstack([embed(items.response) for embed in encoders])))


def by_facet(
    items: pd.DataFrame,
    activations: pd.DataFrame,
    embeddings: pd.DataFrame,
    settings: ProbeSettings,
) -> list[FacetData]:
    """Gather each facet's arrays from the stored tables.

    Args:
        items: The probes' items, or a model's completions of them.
        activations: One model's activations for them.
        embeddings: What `embed_items` gives for them.
        settings: The number of folds, and whether length is regressed out.

    Returns:
        Each facet's data, without the items that the model could not read.

    Raises:
        InputError: Too few items of one level are left for the folds.
    """
    facets, vectors = [], embeddings.set_index("item_id").vector
    items = _as_items(items) if "completion" in items else items
    for facet, drawn in items.groupby("facet", sort=False):
        rows = readable(drawn, activations)
        high = rows.high.to_numpy()
        if (rarer := min(high.sum(), (~high).sum())) < 2 * settings.folds:
            raise InputError(
                f"The model could read {rarer} items of one level, and {settings.folds} folds "
                f"need {2 * settings.folds}. Raise empathy.items_per_level, or lower "
                "empathy.probes.folds."
            )
        embedded = matrix(vectors.loc[rows.item_id])
        surface = surface_features(rows.response, embedded, settings.control_length)
        arrays = stack(rows, activations), surface, high, settings.folds
        model, ids = activations.model.iloc[0], rows.item_id.to_numpy()
        facets.append(FacetData(*arrays, model=model, facet=facet, item_ids=ids))
    return facets


def probe_facet(
    data: FacetData, shuffles: int, bootstrap: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Probe one facet at every layer.

    Args:
        data: The facet's arrays.
        shuffles: The number of label shuffles in the null.
        bootstrap: Draws the shuffles, and then the resamples.

    Returns:
        Its rows of `PROBES`, and its one row of `DECODING`.
    """
    result = probe_layers(data, shuffles, bootstrap.rng)
    names = {"model": data.model, "facet": data.facet}
    decoding = pd.DataFrame([result.decodability(bootstrap)]).assign(**names, null=result.null)
    return result.layers.assign(**names), decoding


def _as_items(completions: pd.DataFrame) -> pd.DataFrame:
    """Put each nonempty completion in the response's place, as its surface is what counts."""
    said = completions[completions.completion.fillna("") != ""]
    return said.assign(response=said.completion)
