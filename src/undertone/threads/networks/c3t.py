"""C3T, in the paper's notation.

There are two streams. h knows a post's tags, and is what its descendants read. b has the same
weights and the same messages from above, and never sees the post's own tags. The heads read
z = b + W_u·u, so that forcing a post's own tag is one addition.
"""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from undertone.threads.forest import AUTHOR_FEATURES, Forest
from undertone.threads.networks import losses
from undertone.threads.networks.base import (
    FEATURE_WIDTH,
    Heads,
    Logits,
    TimeEncoding,
    TreeModel,
    ancestor_scores,
    mlp,
    of_ancestors,
)
from undertone.threads.scheme import ALL_TAGS
from undertone.threads.settings import LossSettings, NetworkSettings
from undertone.threads.trees import NO_POST

MAX_DEPTH = 32  # deeper posts share an embedding


class TreeLayer(nn.Module):
    """h ← GRU(h, [W_p·h_parent ; attention over the nearest ancestors]), and the same for b."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w_p, self.query, self.key, self.value = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.gru = nn.GRUCell(2 * width, width)

    def message(self, h: Tensor, b: Tensor, ancestors: Tensor) -> Tensor:
        """The key's and the value's weights are linear, so h is looked up once for all three."""
        above = of_ancestors(h, ancestors)
        # The query comes from b: one from h would carry the post's own tags into b.
        query = self.query(b) @ self.key.weight / math.sqrt(b.shape[1])
        weights = ancestor_scores(query, above, ancestors).softmax(dim=-1)
        attended = self.value(torch.einsum("pa,paw->pw", weights, above))
        return torch.cat([self.w_p(above[:, 0]), attended], dim=1) * (ancestors[:, :1] != NO_POST)


class C3T(TreeModel):
    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.depth = nn.Embedding(MAX_DEPTH + 1, FEATURE_WIDTH)
        self.time = TimeEncoding()
        self.r = nn.Parameter(torch.randn(len(ALL_TAGS), FEATURE_WIDTH))
        self.input = mlp(text_width + 3 * FEATURE_WIDTH + AUTHOR_FEATURES, settings)
        self.layers: Any = nn.ModuleList(TreeLayer(settings.width) for _ in range(settings.layers))
        self.w_u = nn.Linear(FEATURE_WIDTH, settings.width, bias=False)
        self.out = Heads(settings.width)

    def forward(self, forest: Forest) -> Logits:
        ancestors = forest.ancestors(self.window)
        return self.heads(self.represent(forest, ancestors), ancestors)

    def represent(self, forest: Forest, ancestors: Tensor) -> Tensor:
        """z, from h⁰ = MLP([e; p; t; a; u]). An unknown tag adds nothing to u."""
        e = self.text(forest.text)
        p = self.depth(forest.depth.clamp(max=MAX_DEPTH))
        t = self.time(forest.delay)
        u = forest.tags.nan_to_num() @ self.r
        h = self.input(torch.cat([e, p, t, forest.author, u], dim=1))
        b = self.input(torch.cat([e, p, t, forest.author, torch.zeros_like(u)], dim=1))
        for layer in self.layers:
            message = layer.message(h, b, ancestors)
            b = layer.gru(message, b)
            if layer is not self.layers[-1]:  # nothing reads the last h
                h = layer.gru(message, h)
        z: Tensor = self.dropout(b) + self.w_u(u)
        return z

    def heads(self, z: Tensor, ancestors: Tensor) -> Logits:
        logits: Logits = self.out(z, ancestors)
        return logits

    def forced(self, z: Tensor, tags: Tensor, v: float) -> Tensor:
        """ŷ(m=v) for every post and tag m, from z(m=v) = b + W_u·(u + (v − T_m)·r_m)."""
        moved = z[:, None] + (v - tags.nan_to_num())[:, :, None] * self.w_u(self.r)
        return torch.softmax(self.out.sentiment(moved), dim=-1)

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        ancestors = forest.ancestors(self.window)
        z = self.represent(forest, ancestors)
        logits = self.heads(z, ancestors)
        assert logits.attribution is not None
        attributed = (logits.attribution, forest.source, self.settings.attribution)
        heads = [(logits.sentiment, forest.sentiment), (logits.shift, forest.shift)]
        on, off = self.forced(z, forest.tags, 1), self.forced(z, forest.tags, 0)
        return self.supervised(logits, forest) | {
            "counterfactual": losses.counterfactual(
                on, off, forest.tags, settings.gamma, settings.beta
            ),
            "sparsity": losses.sparsity(*attributed),
            "invariance": losses.invariance(heads, forest.event),
        }


class WithoutTags(C3T):
    def read(self, forest: Forest) -> Forest:
        return replace(super().read(forest), tags=torch.full_like(forest.tags, torch.nan))


class ParentOnly(C3T):
    """It attends as C3T does, and always names the parent as the source."""

    def heads(self, z: Tensor, ancestors: Tensor) -> Logits:
        nearest_first = -torch.arange(ancestors.shape[1]).to(z).expand(ancestors.shape)
        return replace(super().heads(z, ancestors), attribution=nearest_first)
