"""C3T on whole batches of trees, against a thread at a time and a post at a time."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from undertone.settings import load_settings
from undertone.threads.causal.counterfactuals import tag_effects
from undertone.threads.causal.simulator import simulate
from undertone.threads.forest import Forest, build_forest
from undertone.threads.networks.c3t import C3T
from undertone.threads.training import train

THREADS = 1270  # of 12 posts: about as many posts as PHEME's 980 training threads have
TEXT_WIDTH = 384
ALLOWED_SECONDS = 10


def measure() -> Iterator[tuple[str, str, float, float]]:
    settings = load_settings(Path("presets"), {}).threads
    world = simulate(THREADS, settings.window, 1, False, np.random.default_rng(0))
    forest = build_forest(world.posts, world.labels, world.embeddings)
    forest = replace(forest, text=torch.randn(len(forest), TEXT_WIDTH))
    model, (_, few) = C3T(TEXT_WIDTH, settings.window, settings.network), next(forest.batches(8))

    def epoch(threads_per_batch: int) -> float:
        update = {"max_epochs": 1, "threads_per_batch": threads_per_batch}
        schedule = settings.training.model_copy(update=update)
        return _time(lambda: train(model, forest, few, settings.loss, schedule))

    single, batched = epoch(1), epoch(settings.training.threads_per_batch)
    work = f"an epoch of C3T on {len(forest):,} posts"
    yield work, f"{ALLOWED_SECONDS} s", ALLOWED_SECONDS / batched, 1.0
    yield work, "a thread at a time", single / batched, 1.0
    ratio = _time(lambda: _flip_each(model, few)) / _time(lambda: tag_effects(model, few, 2))
    yield "every tag's effect at every post", "a pass over its thread for each", ratio, 1.0


@torch.no_grad()
def _flip_each(model: C3T, forest: Forest) -> None:
    for _, thread in forest.batches(1):
        for post, tag in np.ndindex(*thread.tags.shape):
            tags = thread.tags.clone()
            tags[post, tag] = 1 - tags[post, tag]
            model(replace(thread, tags=tags))


def _time(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
