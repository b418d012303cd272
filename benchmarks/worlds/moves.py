"""Reply trees with planted moves and a planted outcome, for the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy.special import expit

EFFECT = 0.5  # of `real` on each direct reply's `score`, whose own noise has a deviation of 1
DOUBTING = ["what", "why", "how", "who", "where", "do", "does", "did", "you", "any", "really", "so"]


def random_trees(rng: np.random.Generator, threads: int, size: int = 12) -> pd.DataFrame:
    """Each post answers an earlier one of its thread, the early ones more often."""
    place, start = np.tile(np.arange(size), threads), np.repeat(np.arange(threads) * size, size)
    parents = start + (place * rng.random(len(place)) ** 1.5).astype(int)
    return pd.DataFrame(
        {
            "post_id": [f"p{row}" for row in range(len(place))],
            "parent_id": [f"p{row}" if n else None for row, n in zip(parents, place, strict=True)],
            "thread_id": [f"p{row}" for row in start],
            "time": 1_770_000_000 + 60 * (start + place),
        }
    )


def plant(trees: pd.DataFrame, rng: np.random.Generator, effect: float = EFFECT) -> pd.DataFrame:
    """Add `score`, and four moves of which only `real` changes it.

    `random` is drawn by chance. `heated` is likelier in threads whose hidden heat also raises every
    score. `echo` is likelier in a post whose own score is high, which its replies inherit.
    """
    n, parents = len(trees), pd.Index(trees.post_id).get_indexer(trees.parent_id)
    threads = pd.factorize(trees.thread_id)[0]
    heat, mood = rng.normal(size=threads.max() + 1)[threads], rng.normal(size=n)
    moves = {
        "real": rng.random(n) < 0.25,
        "random": rng.random(n) < 0.25,
        "heated": rng.random(n) < expit(heat - 1.2),
        "echo": rng.random(n) < expit(1.5 * mood - 1.2),
    }
    from_parent = np.where(parents < 0, 0, (effect * moves["real"] + 0.4 * mood)[parents])
    return trees.assign(**moves, score=0.6 * heat + mood + from_parent)


def plant_in_words(posts: pd.DataFrame, rng: np.random.Generator, effect: float) -> pd.DataFrame:
    """Add the move `asks`, which is a question mark, and a `score` that follows other words.

    Replies score more for each word of asking or doubt in their parent, with or without the mark.
    """
    asks = posts.text.str.contains("?", regex=False)
    words = rng.choice(DOUBTING, len(DOUBTING) // 2, replace=False)
    doubt = sum(posts.text.str.contains(rf"\b{word}\b", case=False) for word in words)
    lift = pd.Series((effect * asks + 0.6 * doubt).to_numpy(), posts.post_id)
    return posts.assign(
        asks=asks, score=posts.parent_id.map(lift).fillna(0) + rng.normal(size=len(posts))
    )
