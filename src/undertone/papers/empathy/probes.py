"""Records each item's activations and sentence embeddings, and probes each facet from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.decodability import decodability
from undertone.papers.empathy.materials import as_dialogues
from undertone.papers.empathy.settings import ProbeSettings
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table, matrix
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.activations import readable, record_activations, stack
from undertone.steering.probes import ProbeData, surface_features
from undertone.steering.probing import probe_layers

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

SURFACE = Table(
    "Sentence embeddings of each item's response or completion, from all surface encoders.",
    key=("item_id",),
    columns={"item_id": INTEGER, "vector": VECTOR},
)
ACTIVATIONS = Table(
    "The residual stream after each layer: at the last token before generation, or for a "
    "completion its mean over the completion's tokens.",
    key=("model", "item_id", "layer"),
    columns={
        "model": TEXT,
        "item_id": INTEGER,
        "layer": INTEGER,
        "vector": Nullable(VECTOR),
        "status": TEXT,
    },
)
PROBES = Table(
    "Cohen's d of the probe's projections. The shuffled columns are means over label shuffles; "
    "_low and _high bound the central 95% of them.",
    key=("model", "facet", "layer"),
    columns={
        "model": TEXT,
        "facet": TEXT,
        "layer": INTEGER,
        "n": INTEGER,
        "d": Nullable(NUMBER),
        "d_residual": Nullable(NUMBER),
        "d_heldout": Nullable(NUMBER),
        "d_residual_heldout": Nullable(NUMBER),
        "d_shuffled": Nullable(NUMBER),
        "d_shuffled_heldout": Nullable(NUMBER),
        "d_shuffled_heldout_low": Nullable(NUMBER),
        "d_shuffled_heldout_high": Nullable(NUMBER),
        "d_shuffled_residual_heldout_high": Nullable(NUMBER),
    },
)
DECODING = Table(
    "Held-out residual d of a probe that is fitted to what the surface leaves of the labels, and "
    "its 95th percentile under shuffling. The layer is chosen inside the folds. The interval "
    "allows for that null, and for a surface score with a reliability as low as 0.9.",
    key=("model", "facet"),
    columns={"model": TEXT, "facet": TEXT, **ESTIMATE, "null": Nullable(NUMBER)},
)


def record_items(decoder: "Decoder", items: pd.DataFrame) -> pd.DataFrame:
    """Record the activations as the model reads each distinct item."""
    distinct = items.drop_duplicates("item_id")  # both facets may have drawn an item
    return record_activations(decoder, distinct.item_id, as_dialogues(distinct, "probe"))


@dataclass(frozen=True, kw_only=True)
class FacetData(ProbeData):
    """One facet's items in one model, as a probe takes them, with the id of each row."""

    model: str
    facet: str
    item_ids: np.ndarray


def embed_items(
    texts: pd.DataFrame, encoders: Iterable[Callable[[Sequence[str]], np.ndarray]]
) -> pd.DataFrame:
    """Embed the items or completions whose surface is regressed out, by all encoders end to end."""
    distinct = texts.drop_duplicates("item_id")
    items = _as_items(distinct) if "completion" in distinct else distinct
    return items.assign(vector=list(np.hstack([embed(items.response) for embed in encoders])))


def by_facet(
    items: pd.DataFrame,
    activations: pd.DataFrame,
    embeddings: pd.DataFrame,
    settings: ProbeSettings,
) -> list[FacetData]:
    """Gather each facet's arrays, without the items or completions that could not be read."""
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
    """Probe one facet at every layer, for its rows of `PROBES` and its one of `DECODING`."""
    names = {"model": data.model, "facet": data.facet}
    layers = probe_layers(data, shuffles, bootstrap.rng).layers
    return layers.assign(**names), pd.DataFrame([names | decodability(data, bootstrap)])


def _as_items(completions: pd.DataFrame) -> pd.DataFrame:
    """Put each nonempty completion in the response's place, as its surface is what counts."""
    said = completions[completions.completion.fillna("") != ""]
    return said.assign(response=said.completion)
