"""DeBERTa-v3's encoder for a classifier on a CPU, without the work that no label depends on.

transformers projects all 512 relative positions again in each layer of each batch, and scores each
token against all of them. Here they are projected once, and a token meets only the distances that
its text has. The last layer computes only the first token, which is all that a classifier reads.
"""

from typing import Any

import torch
from torch import nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from undertone.models.local.kernels import onednn_obstacle
from undertone.models.local.precision import cpu_has_bfloat16

TYPICAL_ROWS = 512


def use_fast_deberta(network: Any, precision: str) -> None:
    """Replace the encoder of a classifier that `is_deberta_v3`. It can then not be trained."""
    network.deberta.encoder = FastDeberta(network.deberta.encoder, getattr(torch, precision))
    network.float().reduced_products = precision


class FastDeberta(nn.Module):
    """Stands in for a DeBERTa-v3 encoder, whose layers it does not keep.

    Its matrix products are in `dtype`. The residual stream and the norms stay in float32.
    """

    @torch.no_grad()
    def __init__(self, encoder: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.longest = encoder.max_relative_positions
        distances = torch.arange(1 - self.longest, self.longest)
        span = encoder.position_buckets
        buckets = make_log_bucket_position(distances, span, self.longest).long() + span
        self.buckets = buckets.clamp(0, 2 * span - 1)
        if hasattr(encoder, "LayerNorm"):
            encoder.LayerNorm.float()
        encoder.rel_embeddings.float()
        positions = encoder.get_rel_embedding()
        self.layers = []
        while encoder.layer:  # each is dropped once it is converted, to spare memory
            self.layers.append(_Layer(encoder.layer.pop(0).float(), positions, dtype))

    def forward(
        self, hidden: torch.Tensor, attention_mask: torch.Tensor, **kwargs: Any
    ) -> BaseModelOutput:
        """Compute the last state of each row's first token. Padding must be on the right."""
        length = hidden.shape[1]
        buckets = self.buckets[self.longest - length : self.longest + length - 1]
        padding = None if attention_mask.all() else attention_mask[:, None] == 0
        for layer in self.layers:
            hidden = layer(hidden, buckets, padding, 1 if layer is self.layers[-1] else length)
        return BaseModelOutput(hidden, hidden_states=(hidden,))


class _Product:
    """Linear layers that read the same input, as one product, with a GELU after it if asked."""

    def __init__(self, dtype: torch.dtype, *layers: nn.Linear, gelu: bool = False) -> None:
        self.dtype, self.gelu = dtype, gelu
        self.weight = torch.cat([layer.weight for layer in layers]).to(dtype)
        self.bias = torch.cat([layer.bias for layer in layers]).to(dtype)
        self.on_onednn = not onednn_obstacle() and (dtype == torch.float32 or cpu_has_bfloat16())
        if self.on_onednn:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)

    def __call__(self, input: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor
        operands = input.to(self.dtype), self.weight, self.bias
        if self.on_onednn:
            after, formula = ("gelu", "none") if self.gelu else ("none", "")
            output = torch.ops.mkldnn._linear_pointwise(*operands, after, [], formula)
        else:  # without its instructions, torch's own product in bfloat16 is 8 times as slow
            output = nn.functional.linear(*(operand.float() for operand in operands))
            output = nn.functional.gelu(output) if self.gelu else output
        return output.to(self.dtype)


class _Layer:
    def __init__(self, layer: Any, positions: torch.Tensor, dtype: torch.dtype) -> None:
        attention, output = layer.attention.self, layer.attention.output
        self.heads = attention.num_attention_heads
        # A score is the sum of three products: content with content, and each with a position.
        self.scale = (3 * attention.attention_head_size) ** -0.5
        projections = attention.query_proj, attention.key_proj, attention.value_proj
        self.attend_in = _Product(dtype, *projections)
        self.attend_out, self.attend_norm = _Product(dtype, output.dense), output.LayerNorm
        self.up = _Product(dtype, layer.intermediate.dense, gelu=True)
        self.down, self.norm = _Product(dtype, layer.output.dense), layer.output.LayerNorm
        self.position_queries, self.position_keys = (
            projection(positions).to(dtype).unflatten(1, (self.heads, -1)).transpose(0, 1)
            for projection in projections[:2]
        )

    def __call__(
        self, hidden: torch.Tensor, buckets: torch.Tensor, padding: torch.Tensor | None, kept: int
    ) -> torch.Tensor:
        """Compute the states of the first `kept` tokens. `buckets` has the distances, rising."""
        rows, length, _ = hidden.shape
        parts = self.attend_in(hidden).view(rows, length, 3, self.heads, -1)
        queries, keys, values = parts.permute(2, 3, 0, 1, 4).contiguous()
        queries = queries[:, :, :kept]
        scores = (queries @ keys.mT).float()
        scores += _by_distance(queries, self.position_keys[:, buckets.flip(0)], length)
        scores += _by_distance(keys, self.position_queries[:, buckets], kept).mT
        if padding is not None:
            scores.masked_fill_(padding, -torch.inf)
        seen = scores.mul_(self.scale).softmax(dim=-1).to(values.dtype) @ values
        seen = seen.permute(1, 2, 0, 3).flatten(2)
        hidden = self.attend_norm(hidden[:, :kept] + self.attend_out(seen))
        output: torch.Tensor = self.norm(hidden + self.down(self.up(hidden)))
        return output


def _by_distance(tokens: torch.Tensor, positions: torch.Tensor, others: int) -> torch.Tensor:
    """Multiply token i by the position of its distance j - i to each of `others` tokens j.

    `tokens` is heads x rows x tokens x width. `positions` has the distances from 1 - n to n - 1, so
    each token's scores are a window on its products with them, which moves back by one a token.
    """
    heads, rows, count, _ = tokens.shape
    zero = positions.shape[1] // 2
    needed = positions[:, zero - count + 1 : zero + others]
    products = (tokens.flatten(1, 2) @ needed.mT).view(heads, rows, count, -1)
    *outer, step, _ = products.stride()
    return products.as_strided((heads, rows, count, others), (*outer, step - 1, 1), count - 1)
