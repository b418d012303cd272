"""Forcing a tag at every post in one pass.

A post's prediction depends on its own line of ancestors alone. So the forest is grown by k + 1
copies of itself: in copy j, each post lives in the world where its j-th ancestor had the tag
flipped. Its parent is then in copy j − 1, and copy 0, which holds the flipped posts, hangs on the
untouched original. The original is computed once for all tags, and a copy only where it differs.
"""

from dataclasses import dataclass

import pandas as pd
import torch
from torch import Tensor

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.causal.effects import effects_table
from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS

THREADS_PER_BATCH = 16


@torch.no_grad()
def post_effects(
    model: C3T, forest: Forest, posts: pd.DataFrame, hops: int, others_only: bool = False
) -> pd.DataFrame:
    """Force each tag at each post that has a reply, for each k from 1 to `hops`.

    The posts are in the forest's order. With `others_only`, the descendants that a post's own
    author wrote are left out. The rows are `POST_EFFECTS`, without the run's columns.
    """
    model.eval()
    effects = forest.tags.new_empty(hops, *forest.tags.shape)
    for rows, batch in forest.batches(THREADS_PER_BATCH):
        effects[:, rows] = tag_effects(model, model.prepare(batch), hops, others_only)
    return effects_table(effects.cpu().numpy(), posts)


@torch.no_grad()
def tag_effects(model: C3T, forest: Forest, hops: int, others_only: bool = False) -> Tensor:
    """Compute (k, posts, tags) effects for one prepared batch of threads, in a pass for each tag.

    An effect is the mean P(negative) of the descendants within k hops with the tag on, minus that
    with it off. It is NaN for a post with no descendant, and for an unknown tag.
    """
    copies, observed = _copy(forest, hops, model.window), _ObservedPass(model, forest)
    signs = 1 - 2 * forest.tags  # 1 where a flip turns the tag on, -1 where off, NaN if unknown
    changes = [
        observed.change_below(copies, signs[copies.flipped, m, None] * r_m)
        for m, r_m in enumerate(model.r)
    ]

    by_author = forest.speaker[copies.below] == forest.speaker[copies.cells[1]]
    counted = ~(by_author & others_only)[:, None]

    def within_k(values: Tensor) -> Tensor:
        totals = values.new_zeros(hops, len(forest), values.shape[1])
        return totals.index_put(copies.cells, values * counted, accumulate=True).cumsum(dim=0)

    counts = within_k(signs.new_ones(len(copies.below), 1))
    return signs * within_k(torch.stack(changes, dim=1)) / counts


@dataclass(frozen=True)
class _Copies:
    """The rows of a forest's copies that a flip changes, and that some effect depends on.

    Attributes:
        flipped: The posts in copy 0, which are those with a reply.
        below: The posts in copies 1 to k, copy after copy.
        cells: For each of `below`, its hops less one from the flipped post, and that post.
        parents: The positions in `below` whose h is read, as they have a reply in the next copy.
        ancestors: For each of `below`, its ancestors, as rows of a table that holds the forest's
            posts, then `flipped`, and then `parents`.
    """

    flipped: Tensor
    below: Tensor
    cells: tuple[Tensor, Tensor]
    parents: Tensor
    ancestors: Tensor


def _copy(forest: Forest, k: int, window: int) -> _Copies:
    n, ancestors = len(forest), forest.ancestors(max(k, window))
    level, below = (ancestors[:, :k].T != NO_POST).nonzero(as_tuple=True)
    # Post i of copy j has the number (j + 1)·n + i, and its original the number i.
    numbers, above = (level + 2) * n + below, ancestors[below, :window]
    hops = torch.arange(above.shape[1], device=above.device)
    above = above + (level[:, None] + 1 - hops).clamp(min=0) * n
    flipped = forest.parent[below].unique()
    parents = torch.isin(numbers, above[:, 0]).nonzero()[:, 0]
    table = torch.cat([torch.arange(n, device=above.device), n + flipped, numbers[parents]])
    rows = torch.where(above == NO_POST, NO_POST, torch.searchsorted(table, above))
    return _Copies(flipped, below, (level, ancestors[below, level]), parents, rows)


class _ObservedPass:
    """C3T's states on a forest with its observed tags, from which each tag's pass starts."""

    def __init__(self, model: C3T, forest: Forest) -> None:
        self.model, self.features = model, model.features(forest)
        self.u, ancestors = forest.tags.nan_to_num() @ model.r, forest.ancestors(model.window)
        h, b = model.initial_state(self.features, self.u), model.initial_b(self.features)
        self.first_h, self.first_b = h, b
        self.layers: list[tuple[Tensor, Tensor]] = []  # the h that each is given, and its message
        for layer in model.layers:
            message = layer.message(h, b, ancestors)
            self.layers.append((h, message))
            h, b = layer.gru(message, h), layer.gru(message, b)
        self.own_tags = model.own_tags(self.u)
        self.negative = self._negative(b + self.own_tags)

    def change_below(self, copies: _Copies, step: Tensor) -> Tensor:
        """Find how P(negative) moves at `copies.below` if a step is added to each flipped u."""
        model, flipped, below, parents = self.model, copies.flipped, copies.below, copies.parents
        h = model.initial_state(self.features[flipped], self.u[flipped] + step.nan_to_num())
        h, b = torch.cat([h, self.first_h[below[parents]]]), self.first_b[below]
        for layer, (observed_h, observed_message) in zip(model.layers, self.layers, strict=True):
            message = layer.message(torch.cat([observed_h, h]), b, copies.ancestors)
            b = layer.gru(message, b)
            if layer is not model.layers[-1]:  # a flipped post's own message has not changed
                h = layer.gru(torch.cat([observed_message[flipped], message[parents]]), h)
        return self._negative(b + self.own_tags[below]) - self.negative[below]

    def _negative(self, z: Tensor) -> Tensor:
        sentiment: Tensor = self.model.out.sentiment(z)
        return sentiment.softmax(dim=1)[:, SENTIMENTS.index(NEGATIVE)]
