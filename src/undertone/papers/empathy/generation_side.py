"""Asks whether the direction that the model writes with is the one that it reads with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from undertone.papers.empathy.decodability import decodability
from undertone.papers.empathy.design import GENERATION_SIDE
from undertone.papers.empathy.materials import as_dialogues
from undertone.papers.empathy.probes import FacetData
from undertone.papers.empathy.settings import CompletionSettings
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.activations import record_activations
from undertone.steering.interventions import generate_replies
from undertone.steering.probes import find_peaks, probe_direction
from undertone.steering.probing import NULL_QUANTILE

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

COMPLETIONS = Table(
    "What the model says after Recognition items, from which the generation side is found.",
    key=("model", "item_id"),
    columns={
        "model": TEXT,
        "facet": TEXT,
        "item_id": INTEGER,
        "high": FLAG,
        "completion": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "status": TEXT,
    },
)


SIDES = Table(
    "The Recognition direction in the tokens that the model writes, at its own residualised peak. "
    "The value is its held-out residual d, and the cosine is with the probe at the same layer. "
    "Each null is the 95th percentile under shuffled labels: below it, read no direction.",
    key=("model",),
    columns={
        "model": TEXT,
        "layer": INTEGER,
        "n": INTEGER,
        **ESTIMATE,
        "null": Nullable(NUMBER),
        "cosine": NUMBER,
        "cosine_null": NUMBER,
    },
)


def to_complete(items: pd.DataFrame, settings: CompletionSettings) -> pd.DataFrame:
    """Pick the first Recognition items of each level."""
    own = items[items.facet == GENERATION_SIDE.facet]
    return own.groupby("high").head(settings.items_per_level or len(own)).reset_index(drop=True)


def complete(decoder: "Decoder", items: pd.DataFrame, settings: CompletionSettings) -> pd.DataFrame:
    """Let the model continue Recognition items."""
    asked, cap = to_complete(items, settings), settings.max_new_tokens
    replies = generate_replies(decoder, as_dialogues(asked, "probe"), [None], cap)
    return asked.join(replies.rename(columns={"text": "completion"})).assign(
        model=decoder.spec.name
    )


def record_completions(decoder: "Decoder", completions: pd.DataFrame) -> pd.DataFrame:
    """Record the mean activations over each completion's own tokens, unless it is empty."""
    said = completions[completions.completion.fillna("") != ""]
    dialogues = as_dialogues(said, "probe")
    return record_activations(decoder, said.item_id, dialogues, said.completion.tolist())


def compare_sides(
    facets: Sequence[FacetData], writing: FacetData, shuffles: int, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Probe the generation side, and compare its direction with the reading side's at that layer.

    Both are the probe's mean differences, whichever method steers. They come from the same items,
    so even shuffled labels give a cosine above zero.
    """
    reading = next(data for data in facets if data.facet == writing.facet)
    layer = find_peaks(writing).residual
    _, read, written = np.intersect1d(reading.item_ids, writing.item_ids, return_indices=True)
    streams = reading.activations[read, layer], writing.activations[written, layer]

    def cosine(high: np.ndarray) -> float:
        return float(probe_direction(streams[0], high) @ probe_direction(streams[1], high))

    labels = reading.high[read]
    null = [cosine(bootstrap.rng.permutation(labels)) for _ in range(shuffles)]
    return pd.DataFrame([decodability(writing, bootstrap)]).assign(
        model=writing.model,
        layer=layer,
        n=len(writing.high),
        cosine=cosine(labels),
        cosine_null=np.quantile(null, NULL_QUANTILE),
    )
