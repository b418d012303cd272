"""Forcing a tag at every post in one pass.

A post's prediction depends on its own line of ancestors alone. So the forest is grown by k + 1
copies of itself: in copy j, each post lives in the world where its j-th ancestor had the tag
flipped. Its parent is then in copy j − 1, and copy 0, which holds the flipped posts, hangs on the
untouched original. Rows that no flip reaches, and that have no reply, are left out.
"""

from dataclasses import replace

import pandas as pd
import torch
from torch import Tensor

from undertone.threads.causal.descendants import effects_table
from undertone.threads.forest import Forest
from undertone.threads.networks.base import TreeModel
from undertone.threads.scheme import NEGATIVE, SENTIMENTS
from undertone.threads.trees import NO_POST

THREADS_PER_BATCH = 16


@torch.no_grad()
def post_effects(model: TreeModel, forest: Forest, posts: pd.DataFrame, hops: int) -> pd.DataFrame:
    """Compute the effect of forcing each tag at each post that has a reply.

    Args:
        model: A trained model whose predictions depend on ancestors alone.
        forest: The threads.
        posts: Their posts, in the forest's order.
        hops: The largest k, which is how far down an effect is averaged.

    Returns:
        `post_id`, `thread_id`, `k`, `tag` and `effect`, for each k from 1 to `hops`.
    """
    model.eval()
    effects = forest.tags.new_empty(hops, *forest.tags.shape)
    for rows, batch in forest.batches(THREADS_PER_BATCH):
        effects[:, rows] = tag_effects(model, model.prepare(batch), hops)
    return effects_table(effects.cpu().numpy(), posts)


@torch.no_grad()
def tag_effects(model: TreeModel, forest: Forest, hops: int) -> Tensor:
    """Compute the effects for one batch of threads, in one pass for each tag.

    Args:
        model: As for `post_effects`, in evaluation mode.
        forest: The batch, after the model's `prepare`.
        hops: As for `post_effects`.

    Returns:
        (k, posts, tags): the mean P(negative) of the descendants within k hops with the tag on,
        minus that with it off. It is NaN for a post with no descendant, and for an unknown tag.
    """
    n = len(forest)
    forced = forest.ancestors(hops).T  # forced[j - 1] is the flipped post behind each row of copy j
    reached = forced != NO_POST
    cells = reached.nonzero()[:, 0], forced[reached]
    answered = torch.isin(torch.arange(n, device=forced.device), forest.parent)
    kept = torch.cat([answered, answered, reached.flatten()]).nonzero()[:, 0]
    worlds, flipped = _with_copies(forest, len(forced)).subset(kept), int(answered.sum())
    before = _negative(model, forest).expand_as(reached)[reached]

    def within_k(values: Tensor) -> Tensor:
        return values.new_zeros(hops, n).index_put(cells, values, accumulate=True).cumsum(dim=0)

    effects = []
    for m, observed in enumerate(forest.tags.T):
        tags = worlds.tags.clone()
        tags[flipped : 2 * flipped, m] = 1 - observed[answered]
        change = _negative(model, replace(worlds, tags=tags))[2 * flipped :] - before
        effects.append((1 - 2 * observed) * within_k(change) / within_k(torch.ones_like(change)))
    return torch.stack(effects, dim=2)


def _negative(model: TreeModel, forest: Forest) -> Tensor:
    sentiment: Tensor = model(forest).sentiment
    return sentiment.softmax(dim=1)[:, SENTIMENTS.index(NEGATIVE)]


def _with_copies(forest: Forest, k: int) -> Forest:
    n, parent = len(forest), forest.parent
    offsets = [0, *range(0, (k + 1) * n, n)]
    parents = [torch.where(parent == NO_POST, NO_POST, parent + offset) for offset in offsets]
    return forest.take(torch.arange(n, device=parent.device).repeat(k + 2), torch.cat(parents))
