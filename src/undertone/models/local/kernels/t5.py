"""T5's cross-attention, without making a key and a value for each token of the prompt.

Scoring an option decodes a token or two, and then those keys and values are a seventh of the whole
model's work. As q·(Wx) equals (qW)·x, the few queries are projected instead, and attend to the
encoder's states themselves.
"""

from typing import Any

import torch


def attention(
    layer: Any,
    hidden_states: torch.Tensor,
    mask: torch.Tensor | None = None,
    key_value_states: torch.Tensor | None = None,
    position_bias: torch.Tensor | None = None,
    cache: Any = None,
    **kwargs: Any,
) -> Any:
    """Compute what a `T5Attention` does.

    Args:
        layer: The attention layer.
        hidden_states: The states that attend, as (rows, positions, width).
        mask: Which keys may be seen, as truth values or as what is added to the scores.
        key_value_states: The encoder's states, in cross-attention.
        position_bias: What self-attention adds to its scores. Cross-attention adds nothing.
        cache: The keys and values of earlier steps.
        **kwargs: What else transformers passes.

    Returns:
        The output, the position bias and the attention weights, which may be None.
    """
    rows, positions, _ = hidden_states.shape
    # From the second step of a reply on, keys and values that are made once pay for themselves.
    generating = cache is not None and cache.get_seq_length(layer.layer_idx) > positions
    if key_value_states is None or generating:
        plain = type(layer).forward
        return plain(layer, hidden_states, mask, key_value_states, position_bias, cache, **kwargs)
    heads, width = layer.n_heads, key_value_states.shape[-1]
    to_keys, to_values = (part.weight.view(heads, -1, width) for part in (layer.k, layer.v))
    queries = layer.q(hidden_states).view(rows * positions, heads, -1).transpose(0, 1) @ to_keys
    queries = queries.transpose(0, 1).reshape(rows, positions * heads, width)
    scores = (queries @ key_value_states.mT).view(rows, positions, heads, -1)
    if mask is not None:
        mask = mask.transpose(1, 2)
        scores = scores.where(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
    seen = scores.softmax(dim=-1).flatten(1, 2) @ key_value_states
    values = seen.view(rows * positions, heads, width).transpose(0, 1) @ to_values.mT
    return layer.o(values.transpose(0, 1).reshape(rows, positions, -1)), position_bias, None
