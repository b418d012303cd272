"""The two halves of a Llama block, with less work between their matrix products."""

from functools import lru_cache
from typing import Any

import torch
from torch.nn.functional import embedding_bag, scaled_dot_product_attention, silu

from undertone.models.local.slots import Slots

# A step's attention is bound by reading the KV cache. So it takes this many rows at a time, and
# reads only as far as the longest of them.
ROWS_TOGETHER = 32


def feed_forward(layer: Any, x: torch.Tensor) -> torch.Tensor:
    """Return what the gated feed-forward `layer` makes of `x`, computed in place."""
    gate = layer.gate_proj(x)
    gate = silu(gate, inplace=True) if layer.config.hidden_act == "silu" else layer.act_fn(gate)
    output: torch.Tensor = layer.down_proj(gate.mul_(layer.up_proj(x)))
    return output


def attention(
    layer: Any,
    hidden_states: torch.Tensor,
    position_embeddings: tuple[torch.Tensor, torch.Tensor],
    attention_mask: torch.Tensor | None = None,
    cache: Any = None,
    **kwargs: Any,
) -> Any:
    """Compute what a `LlamaAttention` does.

    Args:
        layer: The attention layer.
        hidden_states: The states that attend, as (rows, positions, width).
        position_embeddings: The cosines and sines of the rotary embedding.
        attention_mask: Which keys may be seen. Without it, transformers' own code runs.
        cache: The keys and values of earlier steps.
        **kwargs: What else transformers passes.

    Returns:
        The output, and the attention weights, which may be None.
    """
    if attention_mask is None or layer.config._attn_implementation != "sdpa":
        plain = type(layer).forward
        return plain(layer, hidden_states, position_embeddings, attention_mask, cache, **kwargs)
    rows, positions, _ = hidden_states.shape
    queries, keys, values = (
        project(hidden_states).view(rows, positions, -1, layer.head_dim).transpose(1, 2)
        for project in (layer.q_proj, layer.k_proj, layer.v_proj)
    )
    queries, keys = _rotated(queries, *position_embeddings), _rotated(keys, *position_embeddings)
    if cache is not None:
        keys, values = cache.update(keys, values, layer.layer_idx)
    if isinstance(cache, Slots):
        seen = _one_step(queries, keys, values, attention_mask, cache.lengths, layer.scaling)
    else:
        seen = scaled_dot_product_attention(
            queries, keys, values, attention_mask, scale=layer.scaling, enable_gqa=True
        ).transpose(1, 2)
    return layer.o_proj(seen.reshape(rows, positions, -1)), None


def _rotated(states: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    half, turned = states.shape[-1] // 2, states * cos[:, None]
    turned[..., :half].addcmul_(states[..., half:], sin[:, None, :, :half], value=-1)
    turned[..., half:].addcmul_(states[..., :half], sin[:, None, :, half:])
    return turned


def _one_step(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    mask: torch.Tensor,
    lengths: list[int],
    scale: float,
) -> torch.Tensor:
    # Heads that share their keys attend as if they were positions of one head.
    queries = queries.reshape(len(lengths), keys.shape[1], -1, keys.shape[3]) * scale
    parts = []
    for first in range(0, len(lengths), ROWS_TOGETHER):
        rows = slice(first, first + ROWS_TOGETHER)
        end = max(lengths[rows])
        scores = (queries[rows] @ keys[rows, :, :end].mT).add_(mask[rows, ..., :end])
        parts.append(_weighted_sums(scores.softmax(dim=-1), values[rows]))
    return torch.cat(parts)


def _weighted_sums(weights: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """Multiply by a view of the cache's values, as a lookup: a product of so few rows is slower."""
    rows, heads, queries, end = weights.shape
    width = values.shape[3]
    room = values.stride(1) // width  # the positions of the buffer that it is a view of
    table = values.as_strided((rows * heads * room, width), (width, 1))
    places = _places(rows * heads, queries, end, room)
    return embedding_bag(places, table, per_sample_weights=weights.view(-1, end), mode="sum")


@lru_cache(maxsize=16)  # every layer of a step asks for the same
def _places(heads: int, queries: int, end: int, room: int) -> torch.Tensor:
    starts = torch.arange(heads).repeat_interleave(queries) * room
    return starts[:, None] + torch.arange(end)
