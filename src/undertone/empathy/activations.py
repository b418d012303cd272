"""The residual stream of each probe item: as the model reads it, and as the model answers it."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import GENERATION_SIDE, facet_of
from undertone.models.interface import Decoding
from undertone.models.local.decoder import Decoder, Reading


def record_activations(decoder: Decoder, items: pd.DataFrame) -> pd.DataFrame:
    """A row for each item and layer. An item that both facets drew is read once."""
    distinct = items.drop_duplicates("item_id")
    return _rows(decoder, distinct.item_id, decoder.activations(as_dialogues(distinct, "probe")))


def complete(decoder: Decoder, items: pd.DataFrame, max_new_tokens: int) -> pd.DataFrame:
    """The Recognition items, each with what the model says next as its `completion`."""
    asked = items[items.facet == facet_of(GENERATION_SIDE)].reset_index(drop=True)
    replies = decoder.steer(
        as_dialogues(asked, "probe"), [None] * len(asked), Decoding(max_new_tokens)
    )
    said = pd.DataFrame(map(asdict, replies)).rename(columns={"text": "completion"})
    return asked.join(said).assign(model=decoder.spec.name)


def record_completions(decoder: Decoder, completions: pd.DataFrame) -> pd.DataFrame:
    """The mean over each completion's own tokens. One that is empty or null has no rows."""
    said = completions[completions.completion.fillna("") != ""]
    readings = decoder.activations(as_dialogues(said, "probe"), said.completion.tolist())
    return _rows(decoder, said.item_id, readings)


def _rows(decoder: Decoder, item_ids: pd.Series, readings: Sequence[Reading]) -> pd.DataFrame:
    rows = [
        (item_id, layer, None if reading.layers is None else reading.layers[layer], reading.status)
        for item_id, reading in zip(item_ids, readings, strict=True)
        for layer in range(len(decoder.layers))
    ]
    frame = pd.DataFrame(rows, columns=["item_id", "layer", "vector", "status"])
    return frame.assign(model=decoder.spec.name)
