"""Records a model's residual stream, as an array in memory or as a table to be stored."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.ab_questions import are_questions, up_to_letter, without_letters
from undertone.models.interface import Prompt
from undertone.schema import matrix

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

log = logging.getLogger(__name__)

TEXTS_AT_ONCE = 1024  # bounds the memory that the layers which are not kept take
OPENING = "Say something."  # what a text without a context is read as a reply to
Reading = Literal["message", "reply", "letter"]


def record_activations(
    decoder: "Decoder",
    item_ids: Sequence[int],
    prompts: Sequence[Prompt],
    replies: Sequence[str] | None = None,
    at_end: bool = False,
) -> pd.DataFrame:
    """Record every layer's output at each prompt's last token, just before the model would reply.

    With `replies`, it is their mean over each reply's tokens, or with `at_end` its last token's. A
    `vector` is null where the text is too long or the output not finite, as `status` says.
    """
    from undertone.steering.effect_check import taking_effect  # here, as it loads torch

    with taking_effect(decoder.network, decoder.layers, dict.fromkeys(range(len(decoder.layers)))):
        readings = decoder.activations(prompts, replies, at_end)
    rows = [
        (item_id, layer, None if reading.layers is None else reading.layers[layer], reading.status)
        for item_id, reading in zip(item_ids, readings, strict=True)
        for layer in range(len(decoder.layers))
    ]
    frame = pd.DataFrame(rows, columns=["item_id", "layer", "vector", "status"])
    return frame.assign(model=decoder.spec.name)


def mean_activations(
    decoder: "Decoder", prompts: Sequence[Prompt], replies: Sequence[str]
) -> np.ndarray | None:
    """Average every layer's output over the tokens of each reply, and then over the replies.

    The result is (layers, width), or None if every reply is empty or unreadable.
    """
    said = [row for row, reply in enumerate(replies) if reply]
    readings = decoder.activations([prompts[row] for row in said], [replies[row] for row in said])
    found = [reading.layers for reading in readings if reading.layers is not None]
    return np.mean(found, axis=0) if found else None


def readable(items: pd.DataFrame, activations: pd.DataFrame) -> pd.DataFrame:
    """Keep the items that have a vector among the activations."""
    return items[items.item_id.isin(activations.item_id[activations.vector.notna()])]


def stack(items: pd.DataFrame, activations: pd.DataFrame) -> np.ndarray:
    """Gather the readable items' vectors as (items, layers, width)."""
    by_item = activations.sort_values("layer").set_index("item_id").vector
    vectors = matrix(by_item.loc[items.item_id])
    return vectors.reshape(len(items), -1, vectors.shape[1])


def concept_activations(
    decoder: "Decoder",
    texts: pd.DataFrame,
    layers: Sequence[int] | None = None,
    read_as: Reading | None = None,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Record a concept's activations as (texts, layers, width), with the texts that were read.

    As a "message" a text is the user's, below its context, and is read at its last token. As a
    "reply" it is the model's own answer to its context, and is averaged over. "letter" reads the
    letter of an answer, and is the default for A/B questions, as "message" is for all else.

    A pair is kept whole or not at all, and a warning counts what is left out.
    """
    read_as = read_as or ("letter" if are_questions(texts) else "message")
    at_letter = read_as == "letter"
    items, parts = texts.assign(item_id=range(len(texts))), []
    for start in range(0, len(items), TEXTS_AT_ONCE):
        rows = items.iloc[start : start + TEXTS_AT_ONCE]
        replies = up_to_letter(rows.text) if at_letter else list(rows.text)
        prompts = [_as_prompt(row, read_as) for row in rows.to_dict("records")]
        given = None if read_as == "message" else replies
        part = record_activations(decoder, rows.item_id, prompts, given, at_letter)
        if layers is not None:
            part = part[part.layer.isin(layers)]
            # A view would keep all layers in memory.
            part = part.assign(vector=part.vector.map(np.copy, na_action="ignore"))
        parts.append(part)
    activations = pd.concat(parts, ignore_index=True)
    kept = readable(items, activations)
    if "pair" in kept:
        kept = kept[kept.pair.duplicated(keep=False)]
    if len(kept) < len(items):
        causes = ", ".join(activations.status[activations.vector.isna()].unique())
        problem = f"{len(items) - len(kept)} of {len(items)} texts could not be used ({causes})"
        if kept.high.nunique() < 2:
            raise InputError(
                f"With '{decoder.spec.name}', {problem}, which leaves a class empty. Shorten the "
                "texts, or name another model."
            )
        log.warning("%s, and are left out.", problem)
    stacked = stack(kept, activations)
    return kept, without_letters(stacked, kept.text) if at_letter else stacked


def _as_prompt(row: Mapping[str, Any], read_as: Reading) -> Prompt:
    system = None if pd.isna(row.get("system")) else row["system"]
    # Under a system prompt, the message alone is what leads to the text.
    if read_as != "message" or system:
        return Prompt(row["context"] or OPENING, system)
    return Prompt(f"{row['context']}\n{row['text']}".strip())
