"""The residual stream of each probe item."""

import pandas as pd

from undertone.empathy.dialogue import as_dialogues
from undertone.models.decoder import Decoder


def record_activations(decoder: Decoder, items: pd.DataFrame) -> pd.DataFrame:
    """A row for each item and layer. An item that both facets drew is read once."""
    distinct = items.drop_duplicates("item_id")
    readings = decoder.activations(as_dialogues(distinct, "probe"))
    rows = [
        (item_id, layer, None if reading.layers is None else reading.layers[layer], reading.status)
        for item_id, reading in zip(distinct.item_id, readings, strict=True)
        for layer in range(len(decoder.layers))
    ]
    frame = pd.DataFrame(rows, columns=["item_id", "layer", "vector", "status"])
    return frame.assign(model=decoder.spec.name)
