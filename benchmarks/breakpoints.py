"""The segmented fit's bootstrap, against least squares for every pair in every draw."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from benchmarks.ratio import Ratio, timed
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.segmented import (
    CANDIDATES,
    CUBIC,
    LINE,
    SegmentedFit,
    bootstrap_breakpoints,
    breakpoint_test,
    fit_segmented,
)

ITEMS, POSTS, DRAWS, MIN_SHARE = 4255, 2035, 1000, 0.1
ALLOWED_SECONDS = 20


def measure() -> Iterator[Ratio]:
    rng = np.random.default_rng(0)
    x, posts = rng.random(ITEMS), np.arange(ITEMS) % POSTS
    y = (rng.random(ITEMS) < np.interp(x, [0, 0.4, 0.6, 1], [0.9, 0.9, 0.3, 0.4])).astype(float)
    data = x, y, posts, MIN_SHARE, Bootstrap(rng, DRAWS)
    _, seconds = timed(
        lambda: [
            bootstrap_breakpoints(*data),
            breakpoint_test(*data, LINE),
            breakpoint_test(*data, CUBIC),
        ]
    )
    best, plain_seconds = timed(lambda: _plain_search(x, y))
    fit = fit_segmented(x, y, MIN_SHARE)
    assert isinstance(fit, SegmentedFit)
    np.testing.assert_allclose([fit.rss, fit.b1, fit.b2], best)
    work = f"a fit's intervals and both tests: {DRAWS:,} draws, {ITEMS:,} items"
    yield Ratio(work, f"{ALLOWED_SECONDS} s", ALLOWED_SECONDS / seconds, 1)
    yield Ratio(work, "plain searches, from one timed", 3 * DRAWS * plain_seconds / seconds)


def _plain_search(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The least sum of squares, and its pair of breakpoints."""
    knots, fits = np.quantile(x, np.linspace(0, 1, CANDIDATES + 1), method="lower"), []
    below = dict(zip(knots, (x[:, None] <= knots).mean(axis=0), strict=True))
    for pair in combinations(knots, 2):
        if np.diff([0, *map(below.get, pair), 1]).min() >= MIN_SHARE:
            design = np.column_stack([np.ones_like(x), x, np.maximum(0, x[:, None] - pair)])
            fits.append((np.linalg.lstsq(design, y)[1][0], *pair))
    return min(fits)
