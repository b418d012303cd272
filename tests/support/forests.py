"""Random reply trees."""

import numpy as np
import pandas as pd
import torch

from support import PRESETS
from undertone.inputs.posts.trees import depths
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.labelling.labels import shifts
from undertone.papers.threads.scheme import ALL_TAGS, SENTIMENTS
from undertone.papers.threads.training import new_model as build
from undertone.papers.threads.variants import VARIANTS
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(PRESETS, {}).threads
WIDTH = 8


def posts_from(parents):
    """`parents[n]` is an earlier row, or None for the root of a new thread."""
    threads = []
    for row, parent in enumerate(parents):
        threads.append(f"p{row}" if parent is None else threads[parent])
    posts = pd.DataFrame(
        {
            "post_id": [f"p{row}" for row in range(len(parents))],
            "thread_id": threads,
            "parent_id": pd.Series([None if p is None else f"p{p}" for p in parents], dtype="str"),
            "event": [f"event{int(thread[1:]) % 2}" for thread in threads],
            "time": pd.to_datetime(np.arange(len(parents)) * 60, unit="s", utc=True),
            "text": "news",
            "author_id": [f"a{row % 4}" for row in range(len(parents))],
            "platform": "twitter",
            "split": "test",
            "verified": False,
            "followers": 10,
            "started_thread": [parent is None for parent in parents],
        }
    )
    return posts.assign(depth=depths(posts))


def random_parents(rng, threads, size):
    return [
        None if n == 0 else start + int(rng.integers(max(0, n - 3), n))
        for start in range(0, threads * size, size)
        for n in range(size)
    ]


def random_tables(parents, rng, sentiment=None):
    """Posts, labels and embeddings. `sentiment(tags)` may plant the labels."""
    posts = posts_from(parents)
    tags = pd.DataFrame(rng.random((len(posts), len(ALL_TAGS))) < 0.3, columns=ALL_TAGS)
    drawn = rng.choice(SENTIMENTS, len(posts)) if sentiment is None else sentiment(tags)
    is_reply = posts.depth > 0
    labels = tags.astype("boolean").assign(
        post_id=posts.post_id,
        sentiment=drawn,
        shift=shifts(pd.Series(drawn), pd.Series(drawn[[p or 0 for p in parents]])).where(is_reply),
        source_hops=posts.depth.clip(upper=2).where(is_reply),
    )
    vectors = list(rng.normal(size=(len(posts), WIDTH)))
    return posts, labels, pd.DataFrame({"text_id": posts.post_id, "vector": vectors})


def random_forest(rng, threads=3, size=7):
    return build_forest(*random_tables(random_parents(rng, threads, size), rng))


def new_model(name="c3t", window=3, **network):
    torch.manual_seed(0)
    settings = SETTINGS.network.model_copy(update={"width": 16, **network})
    return build(VARIANTS[name], WIDTH, window, settings).eval()
