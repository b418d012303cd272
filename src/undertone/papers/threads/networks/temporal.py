"""TGAT and TGN. A post is represented as of its own time, so neither reads later posts."""

import math

import torch
from torch import Tensor, nn

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks.base import (
    FEATURE_WIDTH,
    MASKED,
    Heads,
    Logits,
    TimeEncoding,
    TreeModel,
    mlp,
)
from undertone.papers.threads.settings import NetworkSettings

NEIGHBOURS = 8  # the latest earlier replies that a parent attends to
ROUNDS_PER_DOUBLING = 2  # of a thread's length, in which TGN's memory is updated


class TemporalAttention(nn.Module):
    """Attention over a node's neighbours, each joined with an encoding of its age."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width
        self.time = TimeEncoding()
        self.query = nn.Linear(width, width + FEATURE_WIDTH)
        self.merge = mlp(2 * width + FEATURE_WIDTH, settings)

    def forward(self, own: Tensor, neighbours: Tensor, ages: Tensor, present: Tensor) -> Tensor:
        """Update each node from (nodes, n, width) neighbours, of which those `present` count.

        Their ages are how many seconds earlier they came.
        """
        keys = torch.cat([neighbours, self.time(ages)], dim=-1)
        scores = torch.einsum("pw,pnw->pn", self.query(own), keys) / math.sqrt(keys.shape[-1])
        weights = scores.masked_fill(~present, MASKED).softmax(dim=1) * present
        attended = torch.einsum("pn,pnw->pw", weights, keys)
        merged: Tensor = own + self.merge(torch.cat([own, attended], dim=1))
        return merged


class TGAT(TreeModel):
    """A temporal graph attention network of two layers.

    When a reply comes, its one neighbour is its parent, whose neighbours by then are the
    grandparent and the earlier replies.
    """

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.input = mlp(text_width, settings)
        self.first, self.second = TemporalAttention(settings), TemporalAttention(settings)
        self.out = Heads(settings.width)

    def forward(self, forest: Forest) -> Logits:
        h, parent, delay = self.input(self.text(forest.text)), forest.parent, forest.delay[:, None]
        is_reply = (parent != NO_POST)[:, None]
        siblings = earlier_siblings(forest)
        around = torch.cat([parent[parent][:, None], siblings], dim=1)
        ages = torch.cat([delay + delay[parent], delay - forest.delay[siblings]], dim=1)
        parent_then = self.first(h[parent], h[around], ages, (around != NO_POST) & is_reply)
        own = self.first(h, h[parent][:, None], delay, is_reply)
        z = self.second(own, parent_then[:, None], delay, is_reply)
        logits: Logits = self.out(self.dropout(z), forest.ancestors(self.window))
        return logits


class TGN(TreeModel):
    """A temporal graph network, with a memory for each author in each thread.

    A GRU updates the memory from what the author writes and is told. A post is embedded by temporal
    attention over its parent, with the memories of both authors.

    As in TGN, events update the memory in batches, by their mean message. These rounds grow with
    the thread, so that a thread of n posts takes about 2·log2(n) of them.
    """

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.input, self.time = mlp(text_width, settings), TimeEncoding()
        self.update = nn.GRUCell(2 * settings.width + FEATURE_WIDTH, settings.width)
        self.embed = TemporalAttention(settings)
        self.out = Heads(settings.width)

    def forward(self, forest: Forest) -> Logits:
        h, is_reply = self.input(self.text(forest.text)), forest.parent != NO_POST
        own, addressed = self.memories(forest, h).unbind(dim=1)
        parent = (h[forest.parent] + addressed)[:, None]
        z = self.embed(h + own, parent, forest.delay[:, None], is_reply[:, None])
        logits: Logits = self.out(self.dropout(z), forest.ancestors(self.window))
        return logits

    def memories(self, forest: Forest, h: Tensor) -> Tensor:
        """Run the authors' memories through each thread, from each post's own features h.

        It gives (posts, 2, width): the memories of a post's author and of its parent's, as they
        were before the post's round.
        """
        author = forest.speaker.unique(return_inverse=True)[1]
        pairs = torch.stack(
            [author, author[forest.parent].where(forest.parent != NO_POST, author)], dim=1
        )
        rounds = ((1 + forest.turn).log2() * ROUNDS_PER_DOUBLING).floor()
        events = torch.cat([h, self.time(forest.delay)], dim=1)
        memory, read, order = h.new_zeros(int(author.max()) + 1, h.shape[1]), [], []
        for number in rounds.unique():
            order.append(rows := (rounds == number).nonzero()[:, 0])
            read.append(before := memory[pairs[rows]])
            messages = torch.cat([before.flip(1), events[rows, None].expand(-1, 2, -1)], dim=2)
            nodes, place, count = (
                pairs[rows].flatten().unique(return_inverse=True, return_counts=True)
            )
            total = h.new_zeros(len(nodes), messages.shape[2]).index_add(
                0, place, messages.flatten(0, 1)
            )
            memory = memory.index_copy(0, nodes, self.update(total / count[:, None], memory[nodes]))
        return torch.cat(read)[torch.cat(order).argsort()]


def earlier_siblings(forest: Forest) -> Tensor:
    """Find each post's latest earlier siblings, the latest first, filled up with `NO_POST`."""
    place = forest.parent * (int(forest.turn.max()) + 1) + forest.turn
    ordered, order = place.sort(stable=True)
    before = torch.searchsorted(ordered, place)[:, None] - 1 - torch.arange(NEIGHBOURS).to(place)
    rows = order[before.clamp(min=0)]
    alike = (forest.parent[rows] == forest.parent[:, None]) & (forest.parent[:, None] != NO_POST)
    return rows.where((before >= 0) & alike, NO_POST)
