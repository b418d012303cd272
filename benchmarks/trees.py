"""C3T on whole batches of trees, against a loop over posts."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from benchmarks.ratio import SETTINGS, Ratio, timed
from undertone.papers.threads.causal.counterfactuals import THREADS_PER_BATCH, tag_effects
from undertone.papers.threads.causal.simulator import simulate
from undertone.papers.threads.forest import Forest, build_forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.training import train

THREADS = 1280  # of 12 posts: about as many posts as PHEME's 980 training threads have
TEXT_WIDTH, HOPS = 384, 2
STUDY = SETTINGS.threads
ONE_EPOCH = STUDY.training.model_copy(update={"max_epochs": 1})


class PostByPost(C3T):
    """The paper's recursion. Each post is computed once, and the losses stay batched."""

    def represent(self, forest: Forest, ancestors: Tensor) -> Tensor:
        states: list[list[Tensor]] = []  # each post's h, as each layer is given it
        z = []
        for post, line in enumerate(ancestors.tolist()):  # a parent comes before its replies
            e, p = self.text(forest.text[post]), self.depth(forest.depth[post])
            known = [e, p, self.time(forest.delay[post]), forest.author[post]]
            u = forest.tags[post] @ self.r
            h, b = (self.input(torch.cat([*known, tags])) for tags in (u, 0 * u))
            states.append([])
            for n, layer in enumerate(self.layers):
                states[post].append(h)
                message = torch.zeros(2 * len(h))
                if line[0] >= 0:
                    above = torch.stack([states[row][n] for row in line if row >= 0])
                    weights = (layer.key(above) @ layer.query(b) / len(b) ** 0.5).softmax(dim=0)
                    message = torch.cat([layer.w_p(above[0]), weights @ layer.value(above)])
                b = layer.gru(message, b)
                h = h if layer is self.layers[-1] else layer.gru(message, h)
            z.append(self.dropout(b) + self.w_u(u))
        return torch.stack(z)


def measure() -> Iterator[Ratio]:
    world = simulate(THREADS, STUDY.window, 1, False, np.random.default_rng(0))
    forest = build_forest(world.posts, world.labels, world.embeddings)
    forest = replace(forest, text=torch.randn(len(forest), TEXT_WIDTH))
    network = STUDY.network.model_copy(update={"dropout": 0})  # or no two runs would be equal
    ours, loop = (kind(TEXT_WIDTH, STUDY.window, network) for kind in (C3T, PostByPost))
    loop.load_state_dict(ours.state_dict())
    yield from _training(ours, loop, forest)
    yield from _effects(ours.eval(), loop.eval(), forest)


def _training(ours: C3T, loop: C3T, forest: Forest) -> Iterator[Ratio]:
    (_, tenth), (_, one) = (next(forest.batches(size)) for size in (THREADS // 10, 1))

    def epoch(model: C3T, part: Forest) -> tuple[np.ndarray, float]:
        torch.manual_seed(0)
        history, seconds = timed(lambda: train(deepcopy(model), part, one, STUDY.loss, ONE_EPOCH))
        return history.value.to_numpy(), seconds

    (losses, _), (plain_losses, plain_seconds) = epoch(ours, tenth), epoch(loop, tenth)
    np.testing.assert_allclose(losses, plain_losses, rtol=1e-3, atol=1e-6)
    _, seconds = epoch(ours, forest)
    print(f"An epoch of C3T took {seconds:.1f} s.")
    work = f"an epoch of C3T on {len(forest):,} posts"
    yield Ratio(work, "a loop over posts, timed on a tenth", 10 * plain_seconds / seconds, 20)


def _effects(ours: C3T, loop: C3T, forest: Forest) -> Iterator[Ratio]:
    _, few = next(forest.batches(THREADS_PER_BATCH))
    effects = tag_effects(ours, few, HOPS)[-1]
    seconds = np.median([timed(lambda: tag_effects(ours, few, HOPS))[1] for _ in range(5)])
    for model, baseline, target in [
        (loop, "a loop over its thread's posts for each", 100),
        (ours, "a batched pass over its thread for each", None),
    ]:
        plain, plain_seconds = timed(lambda model=model: _flip_each(model, few))
        torch.testing.assert_close(effects, plain, equal_nan=True, atol=1e-6, rtol=1e-3)
        yield Ratio("every tag's effect at every post", baseline, plain_seconds / seconds, target)


@torch.no_grad()
def _flip_each(model: Callable, forest: Forest) -> Tensor:
    effects = torch.full_like(forest.tags, torch.nan)
    for rows, thread in forest.batches(1):
        before, above = model(thread).sentiment.softmax(dim=1)[:, 0], thread.ancestors(HOPS)
        for post, tag in np.ndindex(*thread.tags.shape):
            if (below := (above == post).any(dim=1)).any():
                tags = thread.tags.clone()
                tags[post, tag] = 1 - tags[post, tag]
                after = model(replace(thread, tags=tags)).sentiment.softmax(dim=1)[:, 0]
                effects[rows[post], tag] = (2 * tags[post, tag] - 1) * (after - before)[
                    below
                ].mean()
    return effects
