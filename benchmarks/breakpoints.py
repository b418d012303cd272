"""The segmented fit's bootstrap, against least squares for every pair in every draw."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from benchmarks.ratio import Ratio, timed
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.segmented import CUBIC, LINE, bend_test, refit

ITEMS, POSTS, DRAWS, MIN_SHARE = 4255, 2035, 1000, 0.1
ALLOWED_SECONDS = 20


def measure() -> Iterator[Ratio]:
    rng = np.random.default_rng(0)
    x, posts = rng.random(ITEMS), np.arange(ITEMS) % POSTS
    y = (rng.random(ITEMS) < np.interp(x, [0, 0.4, 0.6, 1], [0.9, 0.9, 0.3, 0.4])).astype(float)
    data = x, y, posts, MIN_SHARE, Bootstrap(rng, DRAWS)
    _, seconds = timed(lambda: [refit(*data), bend_test(*data, LINE), bend_test(*data, CUBIC)])
    _, plain_seconds = timed(lambda: _plain_search(x, y))
    work = f"a fit's intervals and both tests: {DRAWS:,} draws, {ITEMS:,} items"
    yield Ratio(work, f"{ALLOWED_SECONDS} s", ALLOWED_SECONDS / seconds, 1)
    yield Ratio(work, "plain searches, from one timed", 3 * DRAWS * plain_seconds / seconds)


def _plain_search(x: np.ndarray, y: np.ndarray) -> None:
    for low, high in combinations(range(10, 91), 2):
        if high - low >= 10:
            hinges = np.maximum(0, x[:, None] - [low / 100, high / 100])
            np.linalg.lstsq(np.column_stack([np.ones_like(x), x, hinges]), y)
