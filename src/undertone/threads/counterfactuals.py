"""Forcing a tag at every post in one pass.

A post's prediction depends on its own line of ancestors alone. So the forest is grown by k + 1
copies of itself: in copy j, each post lives in the world where its j-th ancestor had the tag
flipped. Its parent is then in copy j − 1, and copy 0, which holds the flipped posts, hangs on the
untouched original.
"""

from dataclasses import replace

import pandas as pd
import torch
from torch import Tensor

from undertone.threads.forest import Forest
from undertone.threads.networks.base import TreeModel
from undertone.threads.scheme import SENTIMENTS, TAGS
from undertone.threads.trees import NO_POST

NEGATIVE = SENTIMENTS.index("negative")
THREADS_PER_BATCH = 16


def post_effects(model: TreeModel, forest: Forest, posts: pd.DataFrame, k: int) -> pd.DataFrame:
    """A row for each tag and each post that has a reply. `posts` names the forest's rows."""
    effects = torch.empty_like(forest.tags)
    for rows, batch in forest.batches(THREADS_PER_BATCH):
        effects[rows] = tag_effects(model, batch, k)
    table = posts[["post_id", "thread_id"]].assign(
        **dict(zip(TAGS, effects.T.tolist(), strict=True))
    )
    answered = table[table.post_id.isin(posts.parent_id)]
    return answered.melt(["post_id", "thread_id"], var_name="tag", value_name="effect").assign(k=k)


@torch.no_grad()
def tag_effects(model: TreeModel, forest: Forest, k: int) -> Tensor:
    """(posts, tags): on minus off, in the mean P(negative) of the descendants within k hops.

    NaN for a post with no descendant, and for an unknown tag.
    """
    model.eval()
    n = len(forest)
    worlds = _with_copies(forest, k)
    forced = forest.ancestors(k).T  # forced[j - 1] is the flipped post behind each row of copy j
    reached = forced != NO_POST
    descendants = torch.bincount(forced[reached], minlength=n)
    effects = torch.empty_like(forest.tags)
    for m, observed in enumerate(forest.tags.T):
        tags = worlds.tags.clone()
        tags[n : 2 * n, m] = 1 - observed
        negative = (
            model(replace(worlds, tags=tags)).sentiment.softmax(dim=1)[:, NEGATIVE].view(-1, n)
        )
        change = (negative[2 : 2 + len(forced)] - negative[0])[reached]
        total = torch.zeros_like(observed).index_add(0, forced[reached], change)
        effects[:, m] = (1 - 2 * observed) * total / descendants
    return effects


def _with_copies(forest: Forest, k: int) -> Forest:
    n, parent = len(forest), forest.parent
    offsets = [0, *range(0, (k + 1) * n, n)]
    parents = [torch.where(parent == NO_POST, NO_POST, parent + offset) for offset in offsets]
    return forest.take(torch.arange(n, device=parent.device).repeat(k + 2), torch.cat(parents))
