"""Which threads train, validate and test. A tree is never in two of them."""

import numpy as np
import pandas as pd

from undertone.threads.scheme import CROSS_PLATFORM, EVENT_OUT, IN_DOMAIN, OWN
from undertone.threads.settings import SplitSettings


def draw_splits(
    posts: pd.DataFrame, settings: SplitSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """Split by event, and for `in_domain` deal the same threads into parts of the same sizes."""
    threads = posts.loc[posts.depth == 0, ["thread_id", "split"]].sample(frac=1, random_state=rng)
    sizes = {
        "train": None,
        "validation": settings.validation_threads,
        "test": settings.test_threads,
    }
    by_event = pd.concat(threads[threads.split == split][:size] for split, size in sizes.items())
    by_setting = {
        EVENT_OUT: pd.concat([by_event, threads[threads.split == CROSS_PLATFORM]]),
        IN_DOMAIN: by_event.assign(split=rng.permutation(by_event.split)),
    }
    parts = (by_setting[name].assign(setting=name) for name in settings.names)
    return pd.concat(parts, ignore_index=True)


def parts_of_a_run(posts: pd.DataFrame, splits: pd.DataFrame, setting: str) -> list[pd.DataFrame]:
    """The posts that a model trains on, stops on and predicts. A user gets all of theirs back."""
    predicted = ["train", "validation", "test"] if setting == OWN else ["test", CROSS_PLATFORM]
    parts = ["train"], ["validation"], predicted
    return [posts_of(posts, splits, setting, *part) for part in parts]


def posts_of(posts: pd.DataFrame, splits: pd.DataFrame, setting: str, *parts: str) -> pd.DataFrame:
    threads = splits.thread_id[(splits.setting == setting) & splits.split.isin(parts)]
    return posts[posts.thread_id.isin(threads)].reset_index(drop=True)
