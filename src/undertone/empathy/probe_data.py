"""One facet's items in one model, as the arrays that a probe takes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.empathy.settings import ProbeSettings
from undertone.errors import InputError
from undertone.schema import matrix
from undertone.steering.probes import Surface, compress


@dataclass(frozen=True)
class ProbeData:
    model: str
    facet: str
    item_ids: np.ndarray
    activations: np.ndarray
    surface: Surface
    high: np.ndarray
    folds: int


def by_facet(
    items: pd.DataFrame,
    activations: pd.DataFrame,
    embeddings: pd.DataFrame,
    settings: ProbeSettings,
) -> Iterator[ProbeData]:
    """`activations` are one model's. Items that it could not read are left out."""
    read = activations.dropna(subset="vector").sort_values("layer").set_index("item_id")
    for facet, drawn in items.groupby("facet", sort=False):
        rows = drawn[drawn.item_id.isin(read.index)]
        high = rows.high.to_numpy()
        if (rarer := min(high.sum(), (~high).sum())) < 2 * settings.folds:
            raise InputError(
                f"The model could read {rarer} items of one level, and {settings.folds} folds "
                f"need {2 * settings.folds}. Raise empathy.items_per_level, or lower "
                "empathy.probes.folds."
            )
        vectors = matrix(read.vector.loc[rows.item_id])
        stream = vectors.reshape(len(rows), -1, vectors.shape[1])
        surface = _surface(rows, embeddings, settings.control_length)
        ids = rows.item_id.to_numpy()
        yield ProbeData(read.model.iloc[0], facet, ids, stream, surface, high, settings.folds)


def as_items(completions: pd.DataFrame) -> pd.DataFrame:
    """On the generation side, the text whose surface is regressed out is the model's own."""
    return completions[completions.completion.fillna("") != ""].assign(
        response=completions.completion
    )


def _surface(items: pd.DataFrame, embeddings: pd.DataFrame, control_length: bool) -> Surface:
    vectors = matrix(embeddings.set_index("item_id").vector.loc[items.item_id])
    log_words = np.log(items.response.str.split().str.len().to_numpy(float))[:, None]
    return Surface(compress(vectors), log_words if control_length else np.empty((len(items), 0)))
