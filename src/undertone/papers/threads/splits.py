"""Which threads train, validate and test. A tree is never in two of them."""

import numpy as np
import pandas as pd

from undertone.papers.threads.scheme import CROSS_PLATFORM, EVENT_OUT, IN_DOMAIN, OWN
from undertone.papers.threads.settings import SplitSettings
from undertone.schema import TEXT, Table

SPLITS = Table(
    "The threads that the tree models use, and their part in each setting.",
    key=("setting", "thread_id"),
    columns={"setting": TEXT, "thread_id": TEXT, "split": TEXT},
)


def draw_splits(
    posts: pd.DataFrame, settings: SplitSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """Split the threads by event, and for `in_domain` also at random, as the rows of `SPLITS`.

    The in-domain split has the same threads, in parts of the same sizes. The split by event also
    has the part `CROSS_PLATFORM`.
    """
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


def train_validation_test(
    posts: pd.DataFrame, splits: pd.DataFrame, setting: str
) -> list[pd.DataFrame]:
    """Select the posts that a model trains on, stops early on and predicts: of a user's, all."""
    others = ["train", "validation"] if setting == OWN else [CROSS_PLATFORM]
    parts = ["train"], ["validation"], ["test", *others]
    return [posts_of(posts, splits, setting, *part) for part in parts]


def posts_of(posts: pd.DataFrame, splits: pd.DataFrame, setting: str, *parts: str) -> pd.DataFrame:
    """Select the posts whose thread is in one of some parts of a setting's split."""
    threads = splits.thread_id[(splits.setting == setting) & splits.split.isin(parts)]
    return posts[posts.thread_id.isin(threads)].reset_index(drop=True)
