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

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.forest import AUTHOR_FEATURES, Forest
from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import (
    FEATURE_WIDTH,
    Heads,
    Logits,
    TimeEncoding,
    TreeModel,
    ancestor_scores,
    gather_ancestors,
    mlp,
)
from undertone.papers.threads.scheme import ALL_TAGS
from undertone.papers.threads.settings import LossSettings, NetworkSettings

MAX_DEPTH = 32  # deeper posts share an embedding


class TreeLayer(nn.Module):
    """One layer of C3T, which passes a message from a post's ancestors down to it.

    The update is h ← GRU(h, [W_p·h_parent ; attention over the nearest ancestors]), and the same
    for b.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w_p, self.query, self.key, self.value = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.gru = nn.GRUCell(2 * width, width)

    def message(self, h: Tensor, b: Tensor, ancestors: Tensor) -> Tensor:
        """Compute what each post receives: the parent's part and the attention's, or 0 at a root.

        The key's and the value's weights are linear, so h is looked up once for the parent, the
        keys and the values.
        """
        above = gather_ancestors(h, ancestors)
        # The query comes from b: one from h would carry the post's own tags into b.
        query = self.query(b) @ self.key.weight / math.sqrt(b.shape[1])
        weights = ancestor_scores(query, above, ancestors).softmax(dim=-1)
        attended = self.value(torch.einsum("pa,paw->pw", weights, above))
        return torch.cat([self.w_p(above[:, 0]), attended], dim=1) * (ancestors[:, :1] != NO_POST)


class C3T(TreeModel):
    """The paper's model, with the arguments of `TreeModel`. A post sees only its ancestors."""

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
        """Compute each post's representation z, from h⁰ = MLP([e; p; t; a; u]).

        The inputs are the text, depth, time, author and tags. An unknown tag adds nothing to u.
        """
        features, u = self.features(forest), forest.tags.nan_to_num() @ self.r
        h, b = self.initial_state(features, u), self.initial_b(features)
        for layer in self.layers:
            message = layer.message(h, b, ancestors)
            b = layer.gru(message, b)
            if layer is not self.layers[-1]:  # nothing reads the last h
                h = layer.gru(message, h)
        z: Tensor = self.dropout(b) + self.own_tags(u)
        return z

    def features(self, forest: Forest) -> Tensor:
        """Join [e; p; t; a], which is all of a post's input but the tags."""
        p = self.depth(forest.depth.clamp(max=MAX_DEPTH))
        return torch.cat([self.text(forest.text), p, self.time(forest.delay), forest.author], dim=1)

    def initial_state(self, features: Tensor, u: Tensor) -> Tensor:
        """Compute the state before the first layer, from the features and the embedded tags u."""
        state: Tensor = self.input(torch.cat([features, u], dim=1))
        return state

    def initial_b(self, features: Tensor) -> Tensor:
        """Compute b before the first layer, from none of a post's tags."""
        return self.initial_state(features, features.new_zeros(len(features), FEATURE_WIDTH))

    def own_tags(self, u: Tensor) -> Tensor:
        """Compute W_u·u, which is what a post's own tags add to its z."""
        added: Tensor = self.w_u(u)
        return added

    def heads(self, z: Tensor, ancestors: Tensor) -> Logits:
        logits: Logits = self.out(z, ancestors)
        return logits

    def forced(self, z: Tensor, tags: Tensor, v: float) -> Tensor:
        """Predict the sentiment ŷ(m=v), as (posts, tags, 3), with each own tag m forced to v.

        It uses z(m=v) = b + W_u·(u + (v − T_m)·r_m), and so needs no further pass.
        """
        moved = z[:, None] + (v - tags.nan_to_num())[:, :, None] * self.own_tags(self.r)
        return torch.softmax(self.out.sentiment(moved), dim=-1)

    def delta(self, z: Tensor, tags: Tensor) -> Tensor:
        """Compute δ = ‖ŷ(m=1) − ŷ(m=0)‖², as (posts, tags): how far each own tag moves ŷ."""
        return (self.forced(z, tags, 1) - self.forced(z, tags, 0)).square().sum(dim=-1)

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        """Compute the six unweighted terms."""
        ancestors = forest.ancestors(self.window)
        z = self.represent(forest, ancestors)
        logits = self.heads(z, ancestors)
        assert logits.attribution is not None
        attributed = (logits.attribution, forest.source, self.settings.attribution)
        heads = [(logits.sentiment, forest.sentiment), (logits.shift, forest.shift)]
        return self.supervised(logits, forest) | {
            "counterfactual": losses.counterfactual(
                self.delta(z, forest.tags), forest.tags, settings.gamma, settings.beta
            ),
            "sparsity": losses.sparsity(*attributed),
            "invariance": losses.invariance(heads, forest.event),
        }


class WithoutTags(C3T):
    """The ablation of C3T that sees no tags."""

    def prepare(self, forest: Forest) -> Forest:
        return replace(super().prepare(forest), tags=torch.full_like(forest.tags, torch.nan))


class ParentOnly(C3T):
    """The ablation that attends as C3T does, but always names the parent as the source."""

    def heads(self, z: Tensor, ancestors: Tensor) -> Logits:
        nearest_first = -torch.arange(ancestors.shape[1]).to(z).expand(ancestors.shape)
        return replace(super().heads(z, ancestors), attribution=nearest_first)
