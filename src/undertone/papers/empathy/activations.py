"""Records each probe item's residual stream, as the model reads it and as the model answers it."""

import pandas as pd

from undertone.models.local.decoder import Decoder
from undertone.papers.empathy.arms import GENERATION_SIDE
from undertone.papers.empathy.dialogue import as_dialogues
from undertone.steering.activations import record_activations
from undertone.steering.interventions import generate_replies


def record_items(decoder: Decoder, items: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `ACTIVATIONS` as `decoder` reads each distinct one of the `items`."""
    distinct = items.drop_duplicates("item_id")  # both facets may have drawn an item
    return record_activations(decoder, distinct.item_id, as_dialogues(distinct, "probe"))


def complete(decoder: Decoder, items: pd.DataFrame, max_new_tokens: int) -> pd.DataFrame:
    """Let the model continue each Recognition item.

    Args:
        decoder: The model.
        items: The probes' items, of both facets.
        max_new_tokens: The most tokens of a completion.

    Returns:
        The Recognition items, each with what the model says next as its `completion`.
    """
    asked = items[items.facet == GENERATION_SIDE.facet].reset_index(drop=True)
    replies = generate_replies(decoder, as_dialogues(asked, "probe"), [None], max_new_tokens)
    return asked.join(replies.rename(columns={"text": "completion"})).assign(
        model=decoder.spec.name
    )


def record_completions(decoder: Decoder, completions: pd.DataFrame) -> pd.DataFrame:
    """Record the mean activations over each completion's own tokens.

    Args:
        decoder: The model that wrote them.
        completions: What `complete` gives.

    Returns:
        The rows of `ACTIVATIONS`. A completion that is empty or null has none.
    """
    said = completions[completions.completion.fillna("") != ""]
    dialogues = as_dialogues(said, "probe")
    return record_activations(decoder, said.item_id, dialogues, said.completion.tolist())
