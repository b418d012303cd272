"""Bi-GCN and GACL, with a head on each post. Both pass messages up, and so read later posts."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, relu

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.forest import NO_LABEL, Forest
from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import MASKED, Heads, Logits, TreeModel, mlp
from undertone.papers.threads.settings import LossSettings, NetworkSettings

DROP_EDGE = 0.2
MASK_POST = 0.1
TEMPERATURE = 0.3
CONTRASTIVE_WEIGHT = 0.1
CONTRASTED_POSTS = 512  # of a batch: the loss is quadratic in them
ADVERSARIAL_RADIUS = 0.1  # of a representation's length


class Convolution(nn.Linear):
    """A graph convolution (GCN) layer with self-loops, with the arguments of `nn.Linear`."""

    def propagate(self, x: Tensor, edges: Tensor) -> Tensor:
        """Update the nodes' states along (2, n) edges, which run from sender to receiver."""
        senders, receivers = edges
        scale = (1 + torch.bincount(receivers, minlength=len(x))).rsqrt()[:, None]
        sent = nn.functional.linear(x, self.weight) * scale
        return relu(sent.index_add(0, receivers, sent[senders]) * scale + self.bias)


class BiGCN(TreeModel):
    """A top-down and a bottom-up GCN, with DropEdge, and the root's features at every post.

    A convolution blurs a post with its neighbours, so a skip connection brings its own text to the
    heads, as in `GACL`.
    """

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        width = settings.width
        self.down, self.up = (
            nn.ModuleList([Convolution(text_width, width), Convolution(width + text_width, width)])
            for _ in range(2)
        )
        self.join = mlp(4 * width + text_width, settings)
        self.out = Heads(width)
        self.register_load_state_dict_pre_hook(BiGCN._add_skip)  # type: ignore[no-untyped-call]

    def _add_skip(self, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
        """Give zeros for the skip connection to weights that were saved without one."""
        key = f"{prefix}join.0.weight"
        if key in state and state[key].shape[1] == 4 * self.settings.width:
            state[key] = nn.functional.pad(state[key], (0, self.text_width))

    def forward(self, forest: Forest) -> Logits:
        x, root, parts = self.text(forest.text), _root_rows(forest), []
        for (first, second), upward in [(self.down, False), (self.up, True)]:
            assert isinstance(first, Convolution)
            assert isinstance(second, Convolution)
            edges = _edges(forest, DROP_EDGE * self.training)
            edges = edges.flip(0) if upward else edges
            h = first.propagate(x, edges)
            parts += [
                second.propagate(torch.cat([self.dropout(h), x[root]], dim=1), edges),
                h[root],
            ]
        z = self.dropout(self.join(torch.cat([*parts, x], dim=1)))
        logits: Logits = self.out(z, forest.ancestors(self.window))
        return logits


class GACL(TreeModel):
    """A GCN that is trained with graph adversarial contrastive learning.

    A supervised contrastive loss compares two corrupted views of the trees, while an adversary
    perturbs one of them to make that hard.
    """

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        width = settings.width
        self.first, self.second = Convolution(text_width, width), Convolution(width, width)
        self.join = mlp(width + text_width, settings)
        self.adversary = mlp(width, settings)
        self.out = Heads(width)

    def forward(self, forest: Forest) -> Logits:
        logits: Logits = self.out(self.view(forest), forest.ancestors(self.window))
        return logits

    def view(self, forest: Forest) -> Tensor:
        """Encode one view of the trees. In training, each call drops other edges and posts."""
        x, edges = self.text(forest.text), _edges(forest, DROP_EDGE * self.training)
        edges = torch.cat([edges, edges.flip(0)], dim=1)
        masked = x * (torch.rand_like(x[:, :1]) >= MASK_POST * self.training)
        h = self.second.propagate(self.first.propagate(masked, edges), edges)
        z: Tensor = self.dropout(self.join(torch.cat([h, x], dim=1)))
        return z

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        z, other = self.view(forest), self.view(forest)
        rows = (forest.sentiment != NO_LABEL).nonzero()[:, 0]
        rows = rows[torch.randperm(len(rows))[:CONTRASTED_POSTS]]
        push = normalize(self.adversary(other[rows].detach())) * ADVERSARIAL_RADIUS
        # The same value as `push`, and the opposite gradient: the adversary climbs the loss.
        perturbed = normalize(other[rows]) + 2 * push.detach() - push
        contrast = supervised_contrast(
            torch.cat([z[rows], perturbed]), forest.sentiment[rows].repeat(2)
        )
        terms = self.supervised(self.out(z, forest.ancestors(self.window)), forest)
        return terms | {"contrastive": CONTRASTIVE_WEIGHT * contrast}


def supervised_contrast(z: Tensor, labels: Tensor) -> Tensor:
    """Compute the mean negative log probability of the rows with the same label as each row.

    The softmax is over the cosines to all other rows, of which at least one must share the label.
    """
    itself = torch.eye(len(z), dtype=torch.bool, device=z.device)
    similarity = (normalize(z) @ normalize(z).T / TEMPERATURE).masked_fill(itself, MASKED)
    alike = (labels[:, None] == labels) & ~itself
    return losses.mean(-(similarity.log_softmax(dim=1) * alike).sum(dim=1) / alike.sum(dim=1))


def _edges(forest: Forest, drop: float) -> Tensor:
    """Return (2, edges) from parent to reply, each left out with the probability `drop`."""
    kept = (forest.parent != NO_POST) & (torch.rand_like(forest.delay) >= drop)
    return torch.stack([forest.parent[kept], kept.nonzero()[:, 0]])


def _root_rows(forest: Forest) -> Tensor:
    roots = (forest.parent == NO_POST).nonzero()[:, 0]
    by_thread = roots.new_zeros(int(forest.thread.max()) + 1)
    return by_thread.index_put((forest.thread[roots],), roots)[forest.thread]
